"""Testing the tests: what each question gives to right answers, wrong ones and guesses."""
