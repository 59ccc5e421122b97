"""The fast SMO. Start at `driver`, which names the steps; the other modules each do one of them."""
