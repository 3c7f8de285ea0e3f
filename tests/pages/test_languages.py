"""In these pages, «...» is what is written when the text is T, and ¶ is short for « alt="T"»."""
# ruff: noqa: E501

import re

import pytest

from tellwise.errors import DataError
from tests.pages.conftest import find_gaps, is_open

ALL_COMPONENTS = [
    '<div><img src="a.png"¶ /><img src="b" alt="" /><img src="c" alt="Mine" /></div>',
    '<p title="<img src=a>">é😀 <Foo /><textarea /><Image src="a" /><img src="é"¶ /></p>',
    '<Card><Link to="/">Home <img src="a"¶ /></Link><input type="image" src="a"¶ /></Card>',
    '<div aria-hidden="true"><img src="a" /></div>',
]
BRACES = [
    '<img onLoad={() => a > b && go("}")} src="a"¶ style={{ top: `${f({ a: `}` })}` }} />',
    '<p>{"<img src=a>"}{/* <img src="a" /> } */}{a.replace(/[}\']/g, "")} It\'s <img src="a"¶ /></p>',
    '<p aria-hidden={true}><img src="a" /></p>',
    '<p><img src="a" alt={text} /><img src={"a.png"}¶ /></p>',
]
JSX = [
    *(f"const A = () => {each};" for each in ALL_COMPONENTS + BRACES),
    "// <img src='a' />\nlet a = '<img src=a>', b = `<img src=a>`\nlet c = <img src='a'« alt='T'» />",
    'let a = <Card icon={<img src="a"¶ />}>{all.map(it => ok ? <img src="a"¶/> : null)}</Card>',
    'import I from "next/image"\nlet a = <I\n  src="/a.png"¶\n  width={1}\n/>',
    'let a = <a href="/?a=1&b=2">Q&A & more <img src="a"¶ /></a>',
]
PAGES = {
    ".jsx": JSX,
    ".tsx": ['const f = <T,>(a: Array<T>): JSX.Element => <img src="a"¶ /> as any'],
    ".js": JSX[:1],
    ".vue": [
        *(f"<template>\n{each}\n</template>" for each in ALL_COMPONENTS),
        '<script>"<img src=a>"</script><docs><img src="a"></docs>\n<template><template v-if="a > b">'
        '{{ "<img src=a>" }} { <img src="a"¶><img src="a" :alt="b"><!-- <img src=a> --></template>'
        "</template><style>/* <img src=a> */</style>",
        '<script setup>import a from "./a.png"</script><template><img :src="a"¶></template>',
    ],
    ".svelte": [
        *ALL_COMPONENTS,
        *BRACES,
        "{#if a < b}<img src=a.png¶/>{:else}{@html '<img src=a>'}{/if}<img src='a' {alt}>",
        '<script lang="ts">import src from "./a.png"; let b = <T>c</script><img {src}¶>',
        '<enhanced:img src="./a.png"¶ class="a {b ? "c" : ">"}" /><img src="{base}/a.png"¶>',
    ],
    ".astro": [
        *ALL_COMPONENTS,
        *BRACES,
        '---\nimport { Image } from "astro:assets"\nimport a from "./a.png"\nlet b = "<img src=a>"\n'
        "---\n<Image src={a}¶ /><img src={a.src}¶>",
        '{all.map(it => (<li>Don\'t <img src="a"¶></li><li>{it}</li>))}{a < b && <img src=a¶>}',
        '<p is:raw>{ </p><img class=`a ${b}` src="a"¶>',
    ],
    ".html": [
        '<input type=IMAGE src=a¶><input type=image src=a alt=Go><input src=a><input type="text">',
        '<img src="{{ site.baseurl }}/a.png"¶><img src={{ "/a.png" | relative_url }}¶>',
    ],
    ".xhtml": ['<title/><script src="a"/><![CDATA[ > <img src="a"/> ]]><a id="a"/><img src="a"¶/>'],
    ".md": [
        "![[a.png«|T»]] ![[a b.PNG«|T»|300]] ![[a.png«|T»|300x200]] ![[a.png#frame«|T»]]",
        "![[a.png|Mine]] ![[a.png|Mine|300]] ![[Note]] ![[a.pdf]] [[a.png]] `![[a.png]]`",
        "| ![[a.png«\\|T»]] |\n|---|\n| ![[a.png«\\|T»\\|30]] |\n\n![[a.png«|T»]]",
        "![«T»|300](a.png) ![Mine|300](a.png) ![2024](a.png)",
        "![«T»]({{ site.url }}{{site.baseurl}}/a.png) ![«T»]({% link a.png %})",
        '[![«T»](a.png)](big.JPG?v=1) <a href="{{ site.url }}/a.png"><img src=a¶></a>',
        '{{< figure src="a b.png"¶ >}}\n![«T»](a)\n\n{{% figure\n  title="A > b" src=a.png¶\n/%}}',
        '{{< figure src=a alt="Mine" >}} {{< figure src=a caption="Mine" >}} `{{< figure src=a >}}`',
        "```{figure} a.png«\n:alt: T»\n:name: a\n\nCaption\n```\n:::{image} a«\n:alt: T»\n:::",
        "- ```{image} a«\n  :alt: T»\n  ```\n\n```{figure} a\n---«\nalt: T»\nname: a\n---\nWords\n```",
        "````{note} A\n:class: b\n![«T»](a)\n```{image} a«\n:alt: T»\n```\n````\n![«T»](a)",
        "```{image} a\n:alt: Mine\n```\n````md\n```{image} a\n```\n````\n```{python}\n![](a)\n```",
        "    ```{image} a\n    ```\n\n<!--\n```{image} a\n```\n-->",
    ],
    ".qmd": [
        '![](a.png)«{fig-alt="T"}»\n\n![Caption](a.png){#fig-a width="5%"« fig-alt="T"»}',
        '![](a){fig-alt="Mine"} ![](a){fig-alt=""} ![](a){alt=Mine} and ![Mine](a) in a line',
        '::: {#fig-a layout-ncol=2}\n![One](a){.b title="}"« fig-alt="T"» }\n\n<img src=a¶>\n:::',
        "```{r}\n#| fig-cap: A\n#| fig-alt: B\n'![](a)'\n```\n\n````md\n```{r}\n#| fig-cap: A\n```\n````",
    ],
    ".rst": [
        ".. image:: a.png«\n   :alt: T»",
        ".. image:: a.png«\n   :alt: T»\n   :target: _images/a.png",
        ".. figure:: a.png«\n    :alt: T»\n    :width: 10\n\n    Caption\n\n.. image:: a\n   :alt:",
        ".. Figure::\n  a«\n  :alt: T»\n\n  Caption\n\n  .. image:: b«\n     :alt: T»\n",
        "é\x0c\u2028\n\n.. image:: a«\n\t:alt: T»\n\t:width: 1\n\n.. image:: a\n   :alt: My\n      own",
        "A |b| c.\n\n.. |b| image:: a.png«\n   :alt: T»\n.. |c| image:: a.png\n   :alt: Mine",
        "- .. image:: a«\n     :alt: T»\n\n#. Step\n\n   .. image:: a«\n      :alt: T»",
        ".. only:: html\n\n   .. tab:: A\n      :sync: a\n\n      .. image:: a«\n         :alt: T»",
        ".. list-table::\n   :widths: 1\n\n   * - .. image:: a«\n          :alt: T»",
        "::\n\n   .. image:: a\n\n.. code-block:: rst\n\n   .. image:: a\n\n..\n   .. image:: a\n",
        "``.. image:: a``\n\n.. include:: missing.rst\n\n.. image: a",
        '.. raw:: html\n\n   <p>\n     <img src="a"¶>\n   </p>\n\n.. raw:: latex\n\n   <img src=a>',
    ],
}


@pytest.mark.parametrize(
    ("suffix", "marked"), [(suffix, page) for suffix, pages in PAGES.items() for page in pages]
)
def test_text_goes_where_it_belongs_however_the_page_was_saved(filled, suffix, marked):
    for mark, line_end in [("", "\n"), ("\ufeff", "\r\n")]:
        saved = mark + f"\n\n{marked}\n".replace("¶", '« alt="T"»').replace("\n", line_end)
        source, expected = re.sub("(?s)«.*?»", "", saved), re.sub("[«»]", "", saved)
        assert filled(source, suffix) == expected
        assert find_gaps(expected, suffix) == []


@pytest.mark.parametrize(
    ("suffix", "source", "address"),
    [
        (".jsx", "import a from './a.png?url'; <img src={a} />", "./a.png?url"),
        (".jsx", "const a = `/a.png`; <img src={a} />", "/a.png"),
        (".jsx", "<img src={require('@site/a.png').default} />", "@site/a.png"),
        (".tsx", "<img src={new URL('./a.png', import.meta.url).href} />", "./a.png"),
        (".jsx", "import a from './a.png'; all.map(a => <img src={a} />)", "{...}"),
        (".jsx", "import a from './a.png'; ({ a }) => <img src={a} />", "{...}"),
        (".jsx", "let a = 'a.png'; <img src={a} />", "{...}"),
        (".jsx", "<img src={`${a}.png`} />", "{...}"),
        (".vue", "<template><img :src=\"require('@/a.png')\"></template>", "@/a.png"),
        (
            ".vue",
            '<script>import a from "a.png"</script><template><img v-for="a in b" :src="a"></template>',
            "{...}",
        ),
        (
            ".svelte",
            "<script>const a = 'a.png'</script>{#each b as a}<img src={a}>{/each}",
            "{...}",
        ),
        (".md", "![]({{ '/a b.png' | f }})", "{...}"),
        (".html", '<img src="{{ "a.png" | prepend: site.baseurl }}">', "/a.png"),
        (".html", '<img src="{{ .Site.BaseURL }}a.png">', "/a.png"),
    ],
)
def test_an_address_in_code_is_followed_only_if_it_is_sure(suffix, source, address):
    (gap,) = find_gaps(source, suffix)
    assert (gap.address, is_open(gap)) == (address, address != "{...}")


@pytest.mark.parametrize(
    ("suffix", "source", "reason"),
    [
        (".jsx", '<img src="a" {...rest} />', "sets its attributes"),
        (".svelte", '<img src="a" {...rest} />', "sets its attributes"),
        (".vue", '<template><img src="a" v-bind="rest"></template>', "sets its attributes"),
        (".tsx", '<Link href={a}><img src="a" /></Link>', "link's only content"),
        (".vue", '<template><router-link :to="a"><img src="a"/></router-link></template>', "link"),
        (".rst", ".. image:: a\n   :target: b", "link's only content"),
        (".rst", "+--------------+\n| .. image:: a |\n+--------------+", "table"),
        (".rst", "============ =\n.. image:: a b\n============ =", "table"),
        (".rst", "A\n\n:Field: .. image:: a", "no safe place"),
        (".rst", ".. note:: .. image:: a", "no safe place"),
        (".md", "```{image} a\n:target: /\n```", "link's only content"),
        (".qmd", "```{r}\n#| label: fig-a\nplot(a)\n```", "fig-alt"),
    ],
)
def test_what_cannot_be_written_is_listed_with_its_reason(suffix, source, reason):
    (gap,) = find_gaps(source, suffix)
    assert reason in gap.obstacle


@pytest.mark.parametrize(
    ("suffix", "source", "cause"),
    [
        (".jsx", 'let a = (\n<div><img src="a"></div>', "syntax error"),
        (".svelte", '\n{#if a <img src="a">', "a brace at line 2 is never closed"),
        (".astro", '<img src="a>', "an attribute at line 1"),
        (".vue", '<template lang="pug">\nimg(src="a")\n</template>', "in pug"),
        (".ipynb", '{"cells": [\n<<<<<<< HEAD', "not valid JSON.*line 2"),
        (".ipynb", '{"worksheets": []}', "format 4"),
        (".ipynb", '{"cells": [1]}', "not laid out"),
    ],
)
def test_a_page_that_may_hide_images_is_refused(suffix, source, cause):
    with pytest.raises(DataError, match=cause):
        find_gaps(source, suffix)
