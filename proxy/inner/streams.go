package inner

// Modes is how the streams treat bytes at the moment.
type Modes struct {
	Terminal bool // they are one
	AddsCR   bool // before each LF of output
	Raw      bool // input is not held until a line is whole
	Bulk     bool // dshell has turned AddsCR off; see Streams.SetBulk
	// EchoWasTurnedOff says that even the echo of the kill key is off, which `stty -echo` leaves on.
	EchoWasTurnedOff bool
	EOF              byte // the key that ends input
}

// Streams are what a bash has as its standard streams.
type Streams interface {
	// Output returns the reader of what commands print.
	Output() *Reader
	// Type writes to their input, and returns how much is waiting to be written there.
	Type(p []byte) (backlog int)
	// EndInput makes a reader see the end of its input.
	EndInput()
	// Renew drops unread input, and what modes a program has left on the descriptors.
	Renew()
	Modes() Modes
	// SetBulk says whether much plain text is flowing, which a terminal then passes on faster.
	SetBulk(on bool)
	Resize(rows, columns int)
	// Foreground returns a terminal's foreground group. Pipes have none, and return their input's inode.
	Foreground() (group int, pipe uint64)
	// Paths returns where pipes can be opened anew. A terminal has none. Renew changes that of the input.
	Paths() (input, output string)
	Close()

	// ends returns bash's input and output.
	ends() (in, out int)
}
