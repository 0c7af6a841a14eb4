namespace elision {}
