"""A folder of photos and its texts: the store, the scan, batch captioning and exports."""
