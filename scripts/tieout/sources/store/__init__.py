"""The Parquet files that the readers write, each with its manifest, and the folder that keeps them."""
