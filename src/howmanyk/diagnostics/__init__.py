"""Finished numbers for the views: profiles, projections, and the clusters at other k. All from a sample."""
