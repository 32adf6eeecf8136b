"""One type for a column that several files hold in different ones."""

import pyarrow as pa

from howmanyk.aliases import ArrowTable
from howmanyk.errors import InputError


def concatenated_tables(first: ArrowTable, second: ArrowTable) -> ArrowTable:
    if odd := set(first.column_names) ^ set(second.column_names):
        raise InputError(f"the files differ in their columns: only some have {min(odd)!r}")
    try:
        return pa.concat_tables([first, second], promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"the files differ in the type of a column: {error}") from error
