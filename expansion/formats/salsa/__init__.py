"""SALSA/TIGER XML: frames anchored on the nodes of constituent trees."""
