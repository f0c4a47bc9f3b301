"""PtrNetMD, the pointer network that chooses one analysis for each token of a lattice."""
