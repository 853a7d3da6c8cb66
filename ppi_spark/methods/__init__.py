"""The experimental methods with which an article detects interactions, as terms of PSI-MI."""
