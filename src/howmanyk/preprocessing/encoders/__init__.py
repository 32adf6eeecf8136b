"""One encoder for each kind of column."""

from howmanyk.preprocessing.encoders.categories import Categories
from howmanyk.preprocessing.encoders.dates import Dates
from howmanyk.preprocessing.encoders.distances import Distances
from howmanyk.preprocessing.encoders.numbers import Counts, Numbers
from howmanyk.preprocessing.encoders.periodic import Periodic, Places
from howmanyk.preprocessing.encoders.sparse import SparsePCA
from howmanyk.preprocessing.encoders.text import Embedding, Text

AnyEncoder = Numbers | Counts | Categories | Periodic | Places | Dates | SparsePCA | Embedding | Text | Distances
