//go:build !linux

package output

import (
	"errors"
	"os"
)

func createUnnamed(path string) (*os.File, error) { return createUnlinked(path) }

func link(*os.File, string) error { return errors.ErrUnsupported }
