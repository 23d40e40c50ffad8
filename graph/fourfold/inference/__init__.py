"""Every model that is run or called."""
