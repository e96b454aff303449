package audit

// This file finds the declarations of C and C++, to tell what lives inside a parallel region.

import "slices"

type declaration struct {
	// scope runs from the declaration to the end of its block.
	scope  span
	static bool
	// atomic says that it is, or that its elements are.
	atomic bool
	// scalar says that it is a number, and owner that it holds storage that it allocated itself.
	scalar, owner bool
	// inert says that making it reads and writes nothing else.
	inert bool
}

var (
	numberTypes = []string{"int", "long", "short", "char", "unsigned", "signed", "float", "double", "bool", "_Bool", "size_t", "int32_t", "int64_t", "uint32_t", "uint64_t"}
	allocators  = []string{"malloc", "calloc", "alloca", "aligned_alloc", "new"}
	notTypes    = []string{"return", "else", "goto", "case", "do", "delete", "throw", "typedef", "using", "namespace", "sizeof", "new", "if", "while", "for", "switch"}
)

func (s *source) findDeclarations() {
	ends := []int{len(s.tokens) - 1}
	for i, t := range s.tokens {
		for len(ends) > 1 && ends[len(ends)-1] < i {
			ends = ends[:len(ends)-1]
		}
		switch before := textAt(s.tokens, i-1); {
		case t.Text == "{":
			ends = append(ends, closing(s.tokens, i))
		case t.Text == "for":
			ends = append(ends, statementEnd(s.tokens, i))
		case t.isName() && (isAny(before, "", ";", "{", "}") || before == "(" && textAt(s.tokens, i-2) == "for"):
			s.declare(s.tokens[i:], s.tokens[ends[len(ends)-1]].Line)
		}
	}
}

// firstDeclarator skips a type, and gives 0 if the tokens begin with none.
func firstDeclarator(tokens []token) int {
	name, i := 0, 0
	for ; i < len(tokens) && !isAny(tokens[i].Text, notTypes...); i++ {
		switch t := tokens[i]; {
		case t.isName() && textAt(tokens, i-1) != "::":
			name = i
		case t.Text == "<":
			for depth := 1; depth > 0; {
				switch i++; textAt(tokens, i) {
				case "<":
					depth++
				case ">", ">>":
					depth -= len(tokens[i].Text)
				case ";", "", "{":
					return 0
				}
			}
		case t.isName() || isAny(t.Text, "::", "*", "&"):
		case name == i-1 && isAny(t.Text, "=", ";", ",", "[", "(", "{", ":"):
			return name
		default:
			return 0
		}
	}
	return 0
}

// declare takes the declaration, if any, with which the tokens begin.
func (s *source) declare(tokens []token, last int) {
	name := firstDeclarator(tokens)
	if name == 0 {
		return
	}
	typeHas := func(words ...string) bool {
		return slices.ContainsFunc(tokens[:name], func(t token) bool { return isAny(t.Text, words...) })
	}
	for i := name; i < len(tokens) && tokens[i].isName(); {
		end := i + 1
		for end < len(tokens) && !isAny(tokens[end].Text, ",", ";", ")", "}") && (tokens[end].Text != "{" || textAt(tokens, end-1) != ")") {
			end = closing(tokens, end) + 1
		}
		indirect, rest := isAny(tokens[i-1].Text, "*", "&", "restrict", "__restrict"), tokens[i+1:end]
		var value []token
		if at := slices.IndexFunc(rest, func(t token) bool { return isAny(t.Text, "=", "(", "{") }); at >= 0 {
			value = rest[at:]
		}
		d := &declaration{
			scope: span{tokens[i].Line, last}, static: typeHas("static", "extern"),
			atomic: slices.ContainsFunc(tokens[:name], func(t token) bool { return lockPattern.MatchString(t.Text) }),
			scalar: typeHas(numberTypes...) && !typeHas("<") && !indirect && textAt(rest, 0) != "[",
			owner:  typeHas("vector", "string") && !indirect || slices.ContainsFunc(value, func(t token) bool { return isAny(t.Text, allocators...) }),
			inert:  !slices.ContainsFunc(value, token.isName),
		}
		if s.declarations[tokens[i].Text] = append(s.declarations[tokens[i].Text], d); typeHas("_Thread_local", "thread_local", "__thread") {
			s.perThread = append(s.perThread, tokens[i].Text)
		}
		if textAt(tokens, end) != "," {
			return
		}
		for i = end + 1; isAny(textAt(tokens, i), "*", "&", "const", "restrict", "__restrict"); {
			i++
		}
	}
}

// declarationOf finds what a name means on a line, or gives nil for a parameter or what a header declares.
func (s *source) declarationOf(name string, line int) *declaration {
	all := s.declarations[name]
	before, _ := slices.BinarySearchFunc(all, line+1, func(d *declaration, line int) int { return d.scope.first - line })
	for _, d := range slices.Backward(all[:before]) {
		if d.scope.has(line) {
			return d
		}
	}
	return nil
}

// declaresOnly reports whether a line holds nothing but declarations that touch no other data.
func (s *source) declaresOnly(line int) bool {
	tokens := s.in(span{line, line})
	for ; len(tokens) > 0; tokens = tokens[1:] {
		if isAny(tokens[0].Text, "{", "}", ";", "") {
			continue
		}
		end := statementEnd(tokens, 0)
		statement := source{declarations: map[string][]*declaration{}}
		if statement.declare(tokens[:end+1], line); len(statement.declarations) == 0 {
			return false
		}
		for _, made := range statement.declarations {
			if !made[0].inert {
				return false
			}
		}
		tokens = tokens[end:]
	}
	return true
}
