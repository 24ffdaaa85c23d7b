"""Planning and running a query, its result, and the reasons for it."""
