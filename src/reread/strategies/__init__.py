"""The three reading strategies of Sun et al. (2019), one to a file. None of them needs torch."""
