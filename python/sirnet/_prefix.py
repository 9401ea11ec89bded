"""The folder that holds bin/ and lib/, from this package's own. This is for build/python; installing rewrites it."""
PREFIX = "../.."
