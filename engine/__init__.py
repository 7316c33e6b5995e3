"""Chess itself: the board, the evaluation and the search. Prints nothing and knows no protocol."""
