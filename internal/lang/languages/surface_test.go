package languages_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"audit/internal/indextest"
	"audit/internal/lang"
	"audit/internal/lang/languages"
	"audit/internal/lang/python"
	"audit/internal/lang/script"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

var library = indextest.Files{
	"pkg/__init__.py": `from pydantic import BaseModel, Field
class Box(Generic[T]):
    def get(self) -> T: ...
    def each(self, visit: Callable[[T, int], None]) -> Self: ...
class Keys(TypedDict, total=False):
    depth: int
class Model(BaseModel):
    max_size: int = Field(default=8, alias="maxSize")
    tries: Annotated[int, Field(default=2)]
class Loose(BaseModel):
    model_config = ConfigDict(extra="allow")
class Client:
    def __init__(self, wait=None, port=None, host=None, **options):
        if wait is None:
            wait = 30
        self.wait = wait
        self.port = port or 80
        self.host = "here" if host is None else host
        self.level = options.get("level", "info")
        with open(host) as self.log:
            x = (1 +
  2) )
    @deprecated("gone")
    def old(self): ...
    async def box(self) -> "Box[Model] | None": ...
def walk(root, **keys: Unpack[Keys]): ...
class Cut:
    size = (1,
`,
	"package.json": `{"name": "pkg"}`,
	"index.ts": `export * from './plain.js'
export interface Options { wait?: number; port?: number; host?: string; tries?: number }
export class Box<T> { get(): T { return this.item } each(visit: (item: T, at: number) => void): this { return this } }
export class Client {
  size: number
  constructor(options: Options, size = 4) { this.size = size }
  start(options: Options): void {
    const wait = options.wait ?? 30, port = options.port === undefined ? 80 : options.port
    if (!options.host) { options.host = 'here' }
    const tries = options.tries > 9 ? 9 : options.tries
  }
  odd(): void { const x = a |> b(%) }
  /** @deprecated */
  old() {}
  async box(): Promise<Box<Options>> {}
  make() { return new Box() }
}
export function pause(ms?: number): void { ms = ms || 50 }
const schema = z.object({ depth: z.number().default(3) })
export type Config = z.infer<typeof schema>
export const Button = forwardRef<HTMLElement, Options>((props, ref) => null)
`,
	"plain.js": `/**
 * @typedef {Object} Plan
 * @property {number} [steps]
 */
export class Route { draw() { this.drawn = a |> b(%) } }
/** @param {Plan} plan
 * @returns {Route} */
export function route(plan) { return cache[plan] }
`,
	"go.mod": "module example.com/pkg\n",
	"pkg.go": `package pkg
type Config struct {
	Wait  time.Duration ` + "`default:\"2s\" yaml:\"wait_for,omitempty\"`" + `
	Port  int
	Inner struct{ Depth int }
}
type options struct{ tries int }
type Box[T any] struct{}
func (Box[T]) Get() T
func (Box[T]) Each(visit func(item T, at int))
func Boxed() *Box[Config]
func New(c Config, all ...Option) *Config { o := options{tries: 3}; c.Port = cmp.Or(c.Port, 80); return &c }
func WithTries(n int) Option { return func(o *options) { o.tries = n } }
// Deprecated: use New.
func Pause(ms int) { if ms == 0 { ms = 50 } }
`,
	"src/main/java/pkg/Client.java": `package pkg;
public class Client {
  @JsonProperty("wait_for") int pause = Limits.WAIT * 2;
  int port;
  public Client() { this.port = 80; }
  public Client port(int value) { port = value; return this; }
  @Deprecated public void old(Object o) { switch (o) { case Shape.Circle(var r) -> g(); default -> g(); } }
  public Optional<Box<Client>> box() { return null; }
}`,
	"src/main/java/pkg/Limits.java": "package pkg;\npublic @interface Limits { int WAIT = 15; int most() default 7; }",
	"src/main/java/pkg/Box.java":    "package pkg;\npublic class Box<T> { public T get() {} public void each(Consumer<? super T> visit) {} }",
	"Cargo.toml":                    "[package]\nname = \"pkg\"\n",
	"src/lib.rs": `#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Config { pub max_size: u32, #[serde(default = "eighty")] pub port: u16, pub wait: Duration }
fn eighty() -> u16 { 80 }
impl Default for Config { fn default() -> Self { Self { max_size: 1 << 3, port: 0, wait: Duration::from_millis(500) } } }
impl Config {
    pub fn size(mut self, size: u32) -> Self { self.max_size = size; self }
    #[deprecated]
    pub fn old(&self) { let x = a |> b(%); }
    pub fn boxed(&self) -> Result<Holder<Self>, Error> { todo!() }
}
#[cfg(a)] mod imp { pub struct Twin { pub left: u8 } impl Twin { pub fn builder() {} } }
#[cfg(not(a))] mod imp { pub struct Twin { pub right: u8 } }
pub struct Holder<T> { item: T }
impl<T> Holder<T> { pub fn get(&self) -> &T { &self.item } pub fn each<F>(&self, visit: F) where F: Fn(&T) {} }
`,
}

// surface is one language's view of the library.
type surface struct {
	lang.Resolver
	t *testing.T
}

func surfaceOf(t *testing.T, language syntax.Language) surface {
	t.Helper()
	return surface{languages.Resolver(library.Open(t), language), t}
}

// at follows a dotted path from the one module. Of namesakes it takes the last.
func (s surface) at(path string) *lang.Symbol {
	s.t.Helper()
	found := s.Modules()[0]
	for name := range strings.SplitSeq(path, ".") {
		members, _ := s.Members(found)
		found = nil
		for _, m := range members {
			if m.Name == name {
				found = m
			}
		}
		if found == nil {
			s.t.Fatalf("%s: no %s", path, name)
		}
	}
	return found
}

func TestDefaults(t *testing.T) {
	for language, wanted := range map[syntax.Language]string{
		syntax.Python: "Model.max_size=8 Model.tries=2 Client.wait=30 Client.port=80 Client.host=here Client.level=info " +
			"Client.__init__(wait=30 Client.__init__(level=info",
		syntax.TypeScript: "Options.wait=30 Options.port=80 Options.host=here Options.tries= Client.size=4 pause(ms=50 Config.depth=3",
		syntax.Go:         "Config.Wait=2 Config.Port=80 Config.Inner.Depth= WithTries=3 Pause(ms=50",
		syntax.Java:       "Client.pause=30 Client.port=80 Limits.most=7",
		syntax.Rust:       "Config.max_size=8 Config.port=80 Config.wait=0.5 Config.size=8",
	} {
		s := surfaceOf(t, language)
		for pair := range strings.FieldsSeq(wanted) {
			path, want, _ := strings.Cut(pair, "=")
			path, param, isParam := strings.Cut(path, "(")
			if isParam {
				checkDefaults(t, pair, s.ParamDefaults(s.at(path), param), want)
			} else {
				checkDefaults(t, pair, s.Defaults(s.at(path)), want)
			}
		}
	}
}

func checkDefaults(t *testing.T, name string, defaults []lang.Default, want string) {
	t.Helper()
	got := ""
	for _, d := range defaults {
		if got += d.Value.Text; d.Value.Text == "" {
			got += fmt.Sprint(d.Value.Number)
		}
	}
	if got != want {
		t.Errorf("%s: got %v", name, defaults)
	}
}

// Each of these owners has a body that does not parse, and a deprecated member after or around it.
func TestErrorsInBodiesCostNothing(t *testing.T) {
	for language, owner := range map[syntax.Language]string{
		syntax.Python: "Client", syntax.TypeScript: "Client", syntax.Java: "Client", syntax.Rust: "Config",
	} {
		s := surfaceOf(t, language)
		if _, closed := s.Members(s.at(owner)); !closed {
			t.Errorf("%s: %s is open", language, owner)
		}
		if old := s.at(owner + ".old"); !old.Deprecated || old.Column == 0 {
			t.Errorf("%s: old is %+v", language, old.Decl)
		}
	}
}

func TestClosed(t *testing.T) {
	py, js, rs := surfaceOf(t, syntax.Python), surfaceOf(t, syntax.TypeScript), surfaceOf(t, syntax.Rust)
	for _, test := range []struct {
		surface
		owner, has string
		closed     bool
	}{
		{py, "Model", "model_dump", true},
		{py, "Loose", "model_dump", false},
		{py, "Client", "log", true},
		{py, "Cut", "size", false},
		{js, "Route", "drawn", true},
		{rs, "imp.Twin", "builder", true},
		{rs, "imp.Twin", "right", true},
	} {
		test.at(test.owner + "." + test.has)
		if _, closed := test.Members(test.at(test.owner)); closed != test.closed {
			t.Errorf("%s: closed is %v", test.owner, closed)
		}
	}
}

func TestSerialisedNames(t *testing.T) {
	for _, test := range []struct {
		language    syntax.Language
		owner, want string
	}{
		{syntax.Python, "Model", "maxSize"},
		{syntax.Go, "Config", "wait_for"},
		{syntax.Java, "Client", "wait_for"},
		{syntax.Rust, "Config", "max-size"},
	} {
		keys := surfaceOf(t, test.language).at(test.owner).Members[0].Keys
		if !slices.ContainsFunc(keys, func(k decl.Key) bool { return k.Name == test.want }) {
			t.Errorf("%s: got %+v, want %s", test.language, keys, test.want)
		}
	}
}

func TestChainsGoThroughGenerics(t *testing.T) {
	for _, test := range []struct {
		language                  syntax.Language
		start, get, each, element string
	}{
		{syntax.Python, "Client.box", "Box.get", "Box.each", "Model"},
		{syntax.TypeScript, "Client.box", "Box.get", "Box.each", "Options"},
		{syntax.Go, "Boxed", "Box.Get", "Box.Each", "Config"},
		{syntax.Java, "Client.box", "Box.get", "Box.each", "Client"},
		{syntax.Rust, "Config.boxed", "Holder.get", "Holder.each", "Config"},
	} {
		s := surfaceOf(t, test.language)
		box := lang.TypeOfMember(s, lang.Type{}, s.at(test.start))
		if inner, ok := box.Unwrapped(); ok {
			box = inner
		}
		if got := lang.TypeOfMember(s, box, s.at(test.get)).Symbol; got == nil || got.Name != test.element {
			t.Errorf("%s: %s on %+v gives %v", test.language, test.get, box, got)
		}
		each := s.at(test.each)
		if got := lang.CallbackParams(s, box, each, each.Params[0]); len(got) == 0 || got[0].Symbol != s.at(test.element) {
			t.Errorf("%s: the callback of %s takes %+v", test.language, test.each, got)
		}
	}
}

func TestMoreOwners(t *testing.T) {
	x := library.Open(t)
	py, js := python.New(x), script.New(x)
	inPython, inScript := surface{py, t}, surface{js, t}
	if params := py.Calls(inPython.at("walk"))[0].Params; len(params) != 2 || params[1].Name != "depth" {
		t.Errorf("walk takes %+v", params)
	}
	if props := js.Props(inScript.at("Button")); !props.Closed || len(props.Symbols) != 4 {
		t.Errorf("Button takes %+v", props)
	}
	if plan := js.Shape(inScript.at("route"), "plan"); !plan.Closed || len(plan.Symbols) != 1 {
		t.Errorf("a plan has %+v", plan)
	}
	for function, want := range map[string]string{"route": "Route", "Client.make": "Box"} {
		if got := js.TypeOf(inScript.at(function)); got != inScript.at(want) {
			t.Errorf("%s gives %v, want %s", function, got, want)
		}
	}
}

func TestLazyExports(t *testing.T) {
	x := indextest.Files{"pkg/__init__.py": "__all__ = ['Record']\ndef __getattr__(name): ...\n"}.Open(t)
	s := surface{python.New(x), t}
	if _, closed := s.Members(s.Modules()[0]); closed || !s.at("Record").Public {
		t.Error("a lazy module must list its exports, and stay open")
	}
}
