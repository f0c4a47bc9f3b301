"""PtrNetMD without torch: candidates, label maps, arrays, and documents from the chosen paths."""
