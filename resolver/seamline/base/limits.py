"""The bounds on evaluation and on the searches above it. They count steps and things, never time.

Whoever reaches one records it: as an unknown with the cause `BUDGET`, or as a run that is `exhausted`.
Limits on the files themselves are in `source/limits.py`.
"""

MAX_STEPS = 60_000  # statements and calls, in one run
MAX_STEPS_PER_CALL = 6_000  # of each call that the entry point makes, so that one cannot starve the next
MAX_FRUITLESS_STEPS = 500  # in all calls of one function that leads to nothing, for a run that is past either limit
REGISTRATION_FACTOR = 10  # both are this many times larger in a run that may build a real application's routes
MAX_STEPS_BETWEEN_ROUTES = 15_000  # past either limit, such a run goes on while it reaches routes or routers this often
MAX_STEPS_FOR_ROUTES = 3_000_000  # and no further than this
MAX_DEPTH = 30  # of calls
MAX_ITEMS = 2_000  # of a list, and so of a loop's iterations
MAX_COUNTED_ITERATIONS = 8  # in a search for requests: a URL is built in few, and a test may count to thousands
MAX_ALTERNATIVES = 24  # of a value
MAX_CALLER_HOPS = 8  # from a wrapper up to the call that supplies its URL
MAX_CALLERS = 1_000  # in one such search
MAX_GUESSED_READS = 2  # in a row, on the way up to a screen: each leads to every read of one more member's name
SETUP_HOPS, MAX_SETUP_CALLERS = 2, 3  # levels, and callers of each function, that are run above a setter
MAX_RECEIVERS = 64  # subclasses that a method is run for
BUILDER_HOPS, MAX_BUILDERS = 3, 40  # levels, and functions on each, that are run to find how an object is built
ENOUGH_BUILDERS_ALIKE = 8  # if none of them gives it any text
MAX_INSTANCES = 16  # of one class, with different texts, that a method is run for
MAX_PARTS, MAX_LENGTH = 200, 20_000  # of a text: pieces, and characters
MAX_ROUTE_VARIANTS = 32  # ways through the optional parts of one path
MAX_JSON_BYTES = 20_000  # of an imported file: larger ones are translations and fixtures

# Fields. Past one of these a schema is open, or a use is not seen: neither causes a finding.
MAX_PAYLOAD_HOPS = 3  # from a request's site up to the code that gives its body, or uses its response
MAX_CALLS_ASIDE, MAX_STEPS_ASIDE = 3, 1_000  # nested calls of a handler that are not handed the request, and its steps
MAX_SCHEMA_DEPTH = 5  # to which a client's objects are set against a server's
MAX_SCHEMA_OBJECTS = 300  # inside one schema, for lineage
