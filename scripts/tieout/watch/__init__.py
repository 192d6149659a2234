"""`tieout watch`: checks the records that messages name, with the SQL of the nightly build."""
