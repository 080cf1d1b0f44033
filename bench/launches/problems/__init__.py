"""The data of real problems that random numbers cannot stand for."""
