// Package inherit gets from the kernel what a successor needs and no shell code can give it: the
// open descriptors of the old shell, the value of $!, and the statuses of the old shell's children.
// Only Linux offers these.
package inherit
