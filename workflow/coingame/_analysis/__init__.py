"""What follows from the results: intervals, fit, regret, headlines and the article's claims."""
