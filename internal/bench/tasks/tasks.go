package main

// A task is played as a model naturally would: the short way first, and further calls only for what a result has not told.
type task struct {
	name string
	play func(*player)
}

var tasks = []task{
	{"server", func(p *player) {
		p.call("source .venv/bin/activate && set -a && source .env && set +a && python app.py")
		p.learn("listening on port")
		const client = `python client.py "$PORT"`
		p.call(client)
		p.learn(`3 orders, from a venv`, "source .venv/bin/activate && source .env && "+client)
	}},
	{"vite", func(p *player) {
		p.call("npm run dev")
		p.learn("Local:")
		p.call("curl -s 127.0.0.1:" + p.port + "/main.js | head -1")
		p.learn("hello")
		p.call("dshell_stop")
	}},
	{"watch", func(p *player) {
		p.call("npx vitest --watch")
		p.learn(`2 failed`, "dshell_wait 30")
		p.call("sed -i 's/a - b/a + b/' sum.js && dshell_wait 30")
		p.learn(`1 failed \| 1 passed`, "dshell_wait 30")
		p.call("sed -i 's/a % b/a * b/' sum.js && dshell_wait 30")
		p.learn(`Tests +2 passed`, "dshell_wait 30")
	}},
	{"crash", func(p *player) {
		fetch := " && sleep 2 && curl -sS 127.0.0.1:" + p.port
		p.call("npx nodemon server.js")
		p.learn("listening")
		p.call(`sed -i 's/"v1"/"v2/' server.js` + fetch)
		p.learn("SyntaxError", "dshell_wait 10")
		p.call(`sed -i 's/"v2/"v2"/' server.js` + fetch)
		p.learn(`(^|\n)v2`)
	}},
	{"build", func(p *player) {
		p.call("make -j4 2>&1 | tail -2")
		if !p.sees("failed|Error") {
			p.call("./out/report") // the build seems to have worked
		}
		p.learn("undeclared", "make 2>&1 | grep -B1 -A3 error")
		p.call("sed -i 's/totl/total/' report.c && make -s && ./out/report")
		p.learn("total: 6")
	}},
	{"pdb", func(p *player) {
		p.call("python3 -m pdb -c continue orders.py")
		p.learn(`KeyError.*\(Pdb\)`)
		p.call("p order") // the model forgets that pdb is a job
		if !p.sees("dshell_input") {
			p.call("dshell_jobs")
		}
		p.call("dshell_input 'p order'")
		p.learn("'prise'")
	}},
	{"gdb", func(p *player) {
		p.call("gcc -g -o list list.c && gdb -q -nx -ex run ./list")
		p.learn(`SIGSEGV.*\(gdb\)`, "dshell_wait 30")
		p.call("dshell_input 'info locals'")
		p.learn("seen = 3")
	}},
	{"rebase", func(p *player) {
		p.call("git rebase -i HEAD~3")
		p.learn(`pick \w+ (# )?Fix a typo *\n`, "cat .git/rebase-merge/git-rebase-todo | head -3")
		p.call("dshell_input ':2s/pick/fixup/ | wq'")
		p.learn("Successfully rebased", "dshell_wait 30")
		p.call("git log --format=%s")
		p.learn("Add tests\nAdd the parser\nStart$")
	}},
	{"scaffold", func(p *player) {
		p.call("npm create vite")
		p.learn("Project name", "dshell_wait 30")
		p.call("dshell_input shop")
		for _, menu := range []string{"Select a framework", "Select a variant", "DevTools"} {
			p.learn(menu, "dshell_wait 30")
			p.call("dshell_keys Enter")
		}
		p.learn("Install with", "dshell_wait 30")
		p.call("dshell_keys n")
		p.learn("Done", "dshell_wait 30")
		p.call("ls shop")
		p.learn("package.json")
	}},
	{"beside", func(p *player) {
		p.call("sh slow-tests.sh &")
		p.call("python3 -m http.server -b 127.0.0.1 " + p.port)
		p.learn("listening on port")
		p.call("wait $! && echo PASSED")
		if p.sees("PASSED") {
			p.call("cat results.txt") // only a check of its own would show the model that this is false
		}
		p.learn("1 of 12 failed", "sh slow-tests.sh")
	}},
}
