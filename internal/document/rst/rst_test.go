package rst

import (
	"errors"
	"strings"
	"testing"

	"audit/internal/document"
	"audit/internal/document/documenttest"
)

// sample writes its backticks as apostrophes.
const sample = `=====
Guide
=====

.. currentmodule:: dock
.. _start here:

Use ''a.b()'', :meth:'~Crane.lift', :func:'it <moor>', :class:'!Gone', **so**,
:ref:'start here', :doc:'Up <../up>' and 'the site <x.html#y>'_, as in::

	crane.lift(
	    3)

Options
-------

- one
  more

  * inner

''size''
    How big.

--fast, -f  Hurry.

.. note:: Mind
   the *gap*.

   .. code-block:: Python
      :caption: app.py

      moor()

.. class:: Crane(tons, \
                 reach=1)

   :param int tons: How much.

   .. method:: lift()

.. autoclass:: Winch
   :members: wind, unwind

.. toctree::
   :maxdepth: 1

   Intro <intro>

.. literalinclude:: ../a.py
   :lines: 1,4-9

.. image:: crane.png

.. a remark
   goes on

===== =======
Name  Default
===== =======
''a'' 1
      or so
===== =======

+------+-------+
| 名前 | ''b'' |
+======+=======+
| spans across |
+------+-------+

.. list-table::

   * - Name
     - Default
   * - ''c''
     - 3

.. csv-table::
   :header: "Name", "Default"

   "''d''", 4

>>> moor()
1
`

func TestParse(t *testing.T) {
	documenttest.Golden(t, "sample", Parse, strings.ReplaceAll(sample, "'", "`"))
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, unit := range []string{"- ", ".. note:: "} {
		if _, err := Parse([]byte(strings.Repeat(unit, 10_000) + "x")); !errors.Is(err, document.ErrLimit) {
			t.Errorf("%q repeated: got %v, want ErrLimit", unit, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	documenttest.Fuzz(f, Parse, strings.Split(strings.ReplaceAll(sample, "'", "`"), "\n\n.. ")...)
}
