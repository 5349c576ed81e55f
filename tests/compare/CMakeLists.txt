warpsim_tests(compare warpsim_report)
