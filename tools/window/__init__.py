"""Drawing with pygame. `launch` imports it on demand, so that the rest of Outwit runs without."""
