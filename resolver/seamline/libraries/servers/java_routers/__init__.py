"""Java's servers whose routes are registered by calls: Javalin, Spark and Vert.x Web."""
