package funcs

import (
	"audit/internal/syntax/lex"
)

// sieve finds, in one pass over the tokens, the declarations in which no function
// can be over a limit, so that they need not be parsed.
//
// It takes every token that may be a branch for one, and takes a construct to go
// on until its statement is sure to have ended. So it can overestimate any metric
// but never underestimate one.
type sieve struct {
	*cues
	source
	limits Metrics
	frames []frame // the file, and then each bracket that is open
	cuts   []span  // of tokens, in order
	broken bool    // the brackets do not pair
}

type span struct{ from, to int }

// holding says what a pair of brackets holds.
type holding uint8

const (
	anything holding = iota
	members          // of a file or type, which no function contains
)

// frame is the inside of a pair of brackets.
type frame struct {
	bounds // of the statements that have ended
	now    statement
	holds  holding
	opener lex.Code // zero for the file
}

// statement is the part of a frame that is being read.
type statement struct {
	bounds
	first, mark int
	depth           // of the token at hand
	operands    int // the levels that the next comma ends
	commas      int
	inList      bool // a comma may belong to type arguments or parameters
	bareList    bool // a comma may part the parameters of a closure
	hasDo       bool
}

// sift returns the declarations that hold no finding. If the brackets do not pair
// there are none, so that the parser can say what is wrong.
func sift(c *cues, code source, limits Metrics) (cuts []span, err error) {
	tokens := code.tokens
	s := sieve{cues: c, source: code, limits: limits, frames: make([]frame, 1, 32)}
	s.frames[0].holds = members
	for i := 0; i < len(tokens) && !s.broken; i++ {
		t := &tokens[i]
		if t.First {
			s.startLine(i)
		}
		if cue := c.of[t.Code]; cue != noCue {
			s.read(cue, i)
		}
		if len(s.frames) > maxBrackets {
			return nil, errTooDeep
		}
	}
	if s.broken || len(s.frames) > 1 {
		return nil, nil
	}
	s.endStatement(len(tokens))
	return s.cuts, nil
}

func (s *sieve) top() *frame { return &s.frames[len(s.frames)-1] }

// token returns the zero token outside the file.
func (s *sieve) token(i int) lex.Token {
	if uint(i) < uint(len(s.tokens)) {
		return s.tokens[i]
	}
	return lex.Token{}
}

func (s *sieve) read(cue cue, i int) {
	now := &s.top().now
	switch cue {
	case cueOpen:
		s.open(s.tokens[i].Code, i)
	case cueClose:
		s.close(s.tokens[i].Code, i)
	case cueComma:
		now.comma()
	case cueAngle:
		now.inList = now.inList || now.operands > 0
	case cueClosure, cueArrow, cueBars, cueBareList:
		now.closure(cue)
	case cueElse:
		now.count(Else)
	case cueCase:
		now.count(Case)
	case cueLogic:
		now.operator()
	default:
		s.branch(cue, i, now)
	}
}

func (s *sieve) branch(cue cue, i int, now *statement) {
	next := s.token(i + 1)
	switch cue {
	case cueIf:
		if s.of[s.token(i-1).Code] == cueElse {
			now.count(Case) // the else has paid, and the first if has opened the level
		} else {
			now.enter(If)
		}
	case cueLoop, cueDo:
		now.hasDo = now.hasDo || cue == cueDo
		now.enter(Loop)
	case cueSwitch:
		now.enter(Switch)
	case cueCatch:
		now.enter(Catch)
	case cueJump:
		if next.Code != ';' && next.Code != '}' {
			now.count(Jump)
		}
	case cueTernary:
		now.enter(Ternary)
	}
}

func (now *statement) closure(cue cue) {
	switch cue {
	case cueArrow:
		now.count(Case)
	case cueBars:
		now.operator()
	case cueBareList:
		now.inList, now.bareList = true, true
	}
	now.enter(Closure)
}

func (now *statement) count(kind Kind) {
	rule := bound{}
	rule.count(kind, now.depth)
	if kind == Else { // on the level of its if
		rule.Nesting = 0
	}
	now.own.add(&rule, depth{})
	now.all.add(&rule, depth{})
}

// operator takes each logical operator for the start of a run.
func (now *statement) operator() { now.count(Filter) }

// enter counts a construct that nests the rest of the statement.
func (now *statement) enter(kind Kind) {
	now.count(kind)
	now.level++
	if rules[kind].indents {
		now.indent++
	} else {
		now.operands++
	}
}

func (now *statement) comma() {
	now.commas++
	if now.bareList {
		now.takes(now.commas + 1)
	}
	if !now.inList {
		now.level -= now.operands
		now.operands = 0
	}
}

func (now *statement) takes(params int) {
	now.own.Params, now.all.Params = max(now.own.Params, params), max(now.all.Params, params)
}

func (s *sieve) open(opener lex.Code, i int) {
	f := frame{opener: opener, now: statement{first: i + 1, mark: len(s.cuts)}}
	if opener == '{' && s.top().holds == members && s.declaresType(s.top().now.first, i) {
		f.holds = members
	}
	s.frames = append(s.frames, f)
}

func (s *sieve) close(closer lex.Code, i int) {
	if opener := s.top().opener; opener == 0 || !closes(closer, opener) {
		s.broken = true
		return
	}
	if f := s.top(); closer == ')' {
		f.now.takes(f.now.commas + 1)
	}
	s.pop(i)
}

// pop ends the top frame before token i, and adds it to the statement around it.
func (s *sieve) pop(i int) {
	s.endStatement(i)
	f := s.top()
	s.frames = s.frames[:len(s.frames)-1]
	now := &s.top().now
	now.all.add(&f.all, now.depth)
	if f.holds == anything {
		now.own.add(&f.own, now.depth)
	}
	now.wanted = now.wanted || f.wanted
}

// endStatement ends the top frame's statement before token i. One that may be
// over a limit is kept whole, one that only leads to such code is kept with its
// cuts, and any other is cut.
func (s *sieve) endStatement(i int) {
	f := s.top()
	now := &f.now
	switch {
	case f.holds == anything:
	case now.over(s.limits):
		now.wanted, s.cuts = true, s.cuts[:now.mark]
	case !now.wanted && now.first < i:
		s.cuts = append(s.cuts[:now.mark], span{now.first, i})
	}
	f.own.add(&now.own, depth{})
	f.all.add(&now.all, depth{})
	f.wanted = f.wanted || now.wanted
	*now = statement{first: i, mark: len(s.cuts)}
}
