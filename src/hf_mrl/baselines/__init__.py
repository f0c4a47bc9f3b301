"""The PtrNetMD paper's token taggers, which give each token its words' tags and do not split it."""
