"""Features for each k, the model that weighs it, and the partition behind the answer."""
