"""The whole of Dressel and Farid (2018), from the authors' release."""
