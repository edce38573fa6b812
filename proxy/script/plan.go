package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"dshell/arm"
)

// maxNames is how many commands the shell is asked about. With more, a checkpoint is cheaper.
const maxNames = 16

// A planner goes through the commands that the shell itself runs, in order.
type planner struct {
	source    string
	plan      arm.Plan
	pipelines []pipeline

	commands   int
	afterLoop  bool // a loop has ended
	loopChange bool // the state may have changed since then
	concurrent bool // a subshell runs beside the shell, so their checkpoints could mix
	seesHook   bool // the call would notice the step hook
	seesTrace  bool // it would notice `set -T`, or the line after its text
}

func (p *planner) finish() arm.Plan {
	if p.seesHook || mentions(p.source, "BASH_XTRACEFD", "extdebug") {
		return arm.Plan{Changes: true}
	}
	p.seesTrace = p.seesTrace || mentions(p.source, "$-", "${-", "SHELLOPTS")
	plan := p.plan
	plan.Steps = p.commands > 1
	plan.Subshell = plan.Subshell && !p.concurrent && !p.seesTrace
	plan.Pipelines = len(p.pipelines) > 0 && !mentions(p.source, "DEBUG", "PIPESTATUS")
	plan.Changes = plan.Changes || len(plan.Names) > maxNames
	return plan
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func (p *planner) changes() {
	p.plan.Changes, p.loopChange = true, p.afterLoop
}

// waits notes a command that may keep the shell waiting.
func (p *planner) waits() {
	p.plan.KeepsHook = p.plan.KeepsHook || p.loopChange
}

func (p *planner) statements(list []*syntax.Stmt, isCondition bool) {
	for _, statement := range list {
		p.statement(statement, isCondition)
	}
}

func (p *planner) statement(s *syntax.Stmt, isCondition bool) {
	if s.Background {
		_, isSimple := s.Cmd.(*syntax.CallExpr)
		p.concurrent = p.concurrent || !isSimple
		p.commands++
		p.changes()
		return
	}
	for _, redirect := range s.Redirs {
		p.expansions(redirect)
		if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
			p.changes()
		}
	}
	isCondition = isCondition || s.Negated
	switch command := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		p.call(command)
	case *syntax.BinaryCmd:
		p.binary(s, command, isCondition)
	case *syntax.Block:
		p.statements(command.Stmts, isCondition)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			p.statement(command.Stmt, isCondition)
		}
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			p.statements(clause.Cond, true)
			p.statements(clause.Then, isCondition)
		}
	case *syntax.CaseClause:
		p.expansions(command.Word)
		for _, item := range command.Items {
			p.statements(item.Stmts, isCondition)
		}
	case *syntax.WhileClause:
		p.statements(command.Cond, true)
		p.loop(command.Do, isCondition)
	case *syntax.ForClause:
		p.changes()
		p.loop(command.Do, isCondition)
	case *syntax.Subshell:
		inside := planner{source: p.source}
		inside.statements(command.Stmts, isCondition)
		p.pipelines = append(p.pipelines, inside.pipelines...)
		p.seesHook, p.seesTrace = p.seesHook || inside.seesHook, p.seesTrace || inside.seesTrace
		p.plan.Subshell = p.plan.Subshell || p.commands > 0 || len(inside.pipelines) > 0
		p.commands++
		p.waits()
	case *syntax.TestClause:
		p.commands++
		p.expansions(command)
	case *syntax.FuncDecl:
		p.plan.Functions = true
		p.commands++
		p.changes()
	default:
		p.commands++
		p.changes()
		p.expansions(command)
	}
}

func (p *planner) loop(body []*syntax.Stmt, isCondition bool) {
	p.commands++
	p.statements(body, isCondition)
	p.afterLoop = true
}

func (p *planner) binary(s *syntax.Stmt, command *syntax.BinaryCmd, isCondition bool) {
	if command.Op == syntax.AndStmt || command.Op == syntax.OrStmt {
		p.statement(command.X, isCondition)
		p.statement(command.Y, isCondition)
		return
	}
	stages := appendStages(nil, s)
	p.pipelines = append(p.pipelines, newPipeline(p.source, stages, isCondition))
	for i, stage := range stages {
		call, isSimple := stage.Cmd.(*syntax.CallExpr)
		p.concurrent = p.concurrent || !isSimple
		if isSimple && len(call.Args) > 0 && call.Args[0].Lit() == "jobs" {
			p.plan.KeepsHook = true // in a pipeline, the hook's last listing is all that there is
		}
		// Under lastpipe the shell itself runs the last stage.
		if i == len(stages)-1 {
			p.statement(stage, isCondition)
		}
	}
	p.waits()
}

func (p *planner) call(call *syntax.CallExpr) {
	p.commands++
	p.expansions(call)
	if len(call.Args) == 0 {
		p.changes()
		return
	}
	name := call.Args[0].Lit()
	switch {
	case name == "printf" && (len(call.Args) == 1 || !strings.HasPrefix(call.Args[1].Lit(), "-")), name == "echo", name == ":", name == "[", name == "test":
	case name == "" || strings.ContainsAny(name, `\*?{`) || slices.Contains(arm.ChangingBuiltins, name):
		if !slices.Contains([]string{"cd", "set", "shopt", "unset", "trap", "printf"}, name) {
			p.waits()
		}
		p.changes()
	default:
		p.waits()
	}
	switch name {
	case "eval":
		p.commands++
	case "trap":
		p.seesTrace = true
	case "set":
		for _, word := range call.Args[1:] {
			option := word.Lit()
			isFlags := strings.HasPrefix(option, "-") || strings.HasPrefix(option, "+")
			p.seesHook = p.seesHook || option == "verbose" || option == "functrace" || isFlags && strings.ContainsAny(option, "vT")
		}
	}
	if name != "" && !slices.Contains(p.plan.Names, name) {
		p.plan.Names = append(p.plan.Names, name)
	}
}

// expansions notes what the words under a node do when they are expanded.
func (p *planner) expansions(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			p.waits()
			p.plan.KeepsHook = p.plan.KeepsHook || strings.HasPrefix(p.source[node.Left.Offset():], "$(jobs")
			return false
		case *syntax.ProcSubst:
			p.concurrent = true
			return false
		case *syntax.ArithmExp:
			p.changes()
		case *syntax.ParamExp:
			assigns := node.Exp != nil && (node.Exp.Op == syntax.AssignUnset || node.Exp.Op == syntax.AssignUnsetOrNull)
			if assigns || node.Index != nil || node.Slice != nil {
				p.changes() // the last two are arithmetic
			}
		}
		return true
	})
}
