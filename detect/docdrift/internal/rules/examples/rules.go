package examples

import (
	"slices"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/docdrift/internal/rules/gocode"
)

var expectedFailure = &detect.Reason{
	Name: "expected-failure",
	Doc:  "The example catches the error that the use raises, or shows its traceback.",
}

var doctest = &detect.Reason{
	Name: "doctest",
	Doc:  "cargo test compiles this Rust example, so a fault that no change under review has caused is more likely a misreading.",
}

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	ofNames := []*detect.Reason{
		claim.OpenOwner, claim.OtherPackage, claim.ReadersOwn, claim.StandIn, claim.NotCode, product.UsedInCode, expectedFailure,
		claim.UnknownOwner, doctest, gocode.OlderMajor,
	}
	ofCalls := []*detect.Reason{claim.OpenOwner, claim.NotCode, expectedFailure, doctest, gocode.OlderMajor}
	return []*claim.Rule{
		rule(checked.Import, detect.Rule{
			Name: "example-import", Severity: detect.High, Abstains: ofNames,
			Summary: "An example imports a module or name that the repository's package does not have.",
			Doc: "The import names one of the repository's packages, and all that the package exports can be listed. " +
				"In Python, so does a string that is the dotted path of a class.\n\n" +
				"    from parcel import Limit    # the package has Limits",
		}),
		rule(checked.Member, detect.Rule{
			Name: "example-member", Severity: detect.High, Abstains: ofNames,
			Summary: "An example uses a method, field or function that its owner does not have.",
			Doc: "The owner's type is followed from an import, through constructors, factories, fixtures, annotations, " +
				"results and callbacks, and from one example on the page to the next. " +
				"The owner and its bases list all their members.\n\n" +
				"    client = parcel.connect(host)\n    client.shut()    # Client has close",
		}),
		rule(checked.Option, detect.Rule{
			Name: "example-option", Severity: detect.High, Abstains: ofNames,
			Summary: "An example passes a keyword, key, prop or annotation element that is not declared.",
			Doc: "The function, options type, struct, component or annotation lists all that it takes.\n\n" +
				"    createClient({ baseURL: url })    // the option is baseUrl",
		}),
		rule(checked.Arguments, detect.Rule{
			Name: "example-arguments", Severity: detect.Medium,
			Abstains: append(slices.Clip(ofCalls), claim.ReadersOwn, gocode.OnlyNamed),
			Summary:  "An example calls a function with a number of arguments or results that no overload has.",
			Doc: "In Go, Java and Rust the number must be exact, unless a gap or a comment stands for more. " +
				"In Python and JavaScript this rule reports only too many.\n\n" +
				"    app.Listen(\":80\")    // Listen takes an address and a configuration",
		}),
		rule(checked.MissingArgument, detect.Rule{
			Name: "example-missing-argument", Severity: detect.Low, Abstains: append(slices.Clip(ofCalls), claim.UnknownValue),
			Summary: "A Python or TypeScript example leaves out a required argument.",
			Doc: "The call fails as it stands. It is low, since manuals often show only the argument under discussion.\n\n" +
				"    Client(timeout=3)    # Client needs a host",
		}),
		rule(checked.Value, detect.Rule{
			Name: "example-value", Severity: detect.Medium,
			Abstains: []*detect.Reason{
				claim.StandIn, claim.UnknownValue, claim.ReadersOwn, claim.NotCode, expectedFailure, doctest, gocode.OlderMajor,
			},
			Summary: "An example gives or uses a value of the wrong type.",
			Doc: "A literal is not among those that the parameter takes, a Go value is not assignable, " +
				"or a Rust `Result` is used as what it holds.\n\n" +
				"    connect(url).get(\"/\")    // connect returns a Result, which needs a ?",
		}),
		rule(checked.Override, detect.Rule{
			Name: "example-override", Severity: detect.Medium, Abstains: ofNames,
			Summary: "An example overrides a method that its base does not have, or has with other parameters.",
			Doc: "The example says that it overrides: by `@Override`, `@override`, `override`, or an `impl` of a trait.\n\n" +
				"    class Mine extends Listener {\n      @Override void onOpened() {}    // Listener has onOpen\n    }",
		}),
		rule(checked.Quote, detect.Rule{
			Name: "quoted-declaration", Severity: detect.Medium, Abstains: ofNames,
			Summary: "A declaration that a page copies from the source differs from it.",
			Doc: "A signature with no body, or a type that shares most members with the repository's of that name, " +
				"is a copy. Its members, parameters, types and defaults are compared.\n\n" +
				"    func (c *Client) Get(key string) string    // it also returns an error",
		}),
		rule(checked.Misspelling, detect.Rule{
			Name: "example-misspelling", Severity: detect.Medium, Abstains: ofNames,
			Summary: "An example misspells a name whose owner is only guessed, or may have members that it does not list.",
			Doc: "The name differs from one of the owner's by letter case or one typing error.\n\n" +
				"    from dock import BaseRecordd    # dock has a __getattr__, and lists BaseRecord",
		}),
		rule(checked.Guessed, detect.Rule{
			Name: "example-guessed-owner", Severity: detect.Low, Abstains: ofNames,
			Summary: "An example does not fit the type or function that a name most likely stands for.",
			Doc: "The page neither imports nor declares the name, so it is taken for the repository's one export of " +
				"that name, or `reply` for a `Reply`. Other uses on the page must bear the guess out, " +
				"or the owner must have a name like the false one. A name that is nowhere in the source is also judged by " +
				"its place: a Java type by what it is set to or passed as, and a method of the reader's subclass by " +
				"the one in its base that has the same parameters and differs by a word.\n\n" +
				"    reply.status_code\n    reply.raw_body    # Reply has status_code and raw_content",
		}),
	}
}

func rule(kind checked.Kind, about detect.Rule) *claim.Rule {
	read := func(page *claim.Page) []checked.Use { return claim.Once(page, checkAll)[kind] }
	return claim.NewRule(about, read, func(_ *claim.Page, u checked.Use) claim.Ruling { return u.Ruling })
}

func checkAll(page *claim.Page) map[checked.Kind][]checked.Use {
	byKind := map[checked.Kind][]checked.Use{}
	for _, u := range append(check(page), gocode.Check(page)...) {
		byKind[u.Kind] = append(byKind[u.Kind], u)
	}
	return byKind
}
