"""The cross-stack benchmark: client requests, routes and tables of real applications, against answer keys."""
