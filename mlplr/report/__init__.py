"""Turn the results of an analysis into tables, sentences, figures and the HTML report."""
