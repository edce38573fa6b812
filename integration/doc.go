// Package integration tests the dshell binary against real bashes and the published harness.
//
// DSHELL_TEST_BASHES lists the bashes to use, separated by colons. A test that lacks a tool is
// skipped, unless CI is set.
package integration
