int twice_on_host(int x) { return 2 * x; }
