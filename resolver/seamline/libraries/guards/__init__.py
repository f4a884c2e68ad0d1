"""What libraries contribute to a route's guards: the roles of their functions, and the guards that they declare.

`known.py` is the table of roles. The other modules each read one framework's declarations, such as permission classes
or security rules. They are asked only when guards are shown, so the route table does not pay for them.
"""
