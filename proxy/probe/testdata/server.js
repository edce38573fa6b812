// Listens on a loopback port until a timer ends it.
const server = require('http').createServer().listen(0, '127.0.0.1')
setTimeout(() => server.close(() => console.log('finished')), 6000)
