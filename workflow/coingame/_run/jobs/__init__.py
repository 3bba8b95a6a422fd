"""How a rule's function is run, and the jobs that belong to no other room."""
