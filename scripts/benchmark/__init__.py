"""`make bench`: tieout against its peers, on generated pairs whose differences are known."""
