"""The closed lists of words that the score and the search know by name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Everyday nouns that name a kind of thing without calling up any one picture. WordNet supplies
# the learned ones ("vertebrate"); it cannot tell these from "bird" or "tree".
GENERAL_NOUNS = _words("""
    accessory activity aircraft animal anyone appliance area being belongings building
    clothes clothing container content creature crowd data decoration design dessert device
    display drink equipment event everyone fixture food fruit furniture game gear goods ground
    human indoors individual information ingredient instrument item land landscape location
    machine material meal message nature object others outdoors outfit path people person pet
    picture place plant produce room route scene seat setting snack somebody someone something
    space sport structure stuff surface surroundings terrain text thing tool toy traffic
    transport trick utensil vegetable vegetation vehicle water weather wildlife word
""")

# Nouns with hundreds of WordNet hyponyms that still name something one can picture.
BASIC_NOUNS = _words("""
    adult bird boat bush dish dog fish flower grass insect man shrub tree woman
""")

# Nouns that count, place or time another noun and picture nothing themselves.
FRAMING_NOUNS = _words("""
    air array assortment back background bit bottom bunch center centre close closeup close-up
    collection corner couple day distance edge end foreground front group half herd image inside
    kind left line lot middle midair mid-air night number other outside pair part photo
    photograph piece pile rest right row selection set shot side sort time top type upside variety
    view way
""")

COLOURS = _words("""
    amber aqua auburn beige black blond blonde blue bronze brown burgundy colorful colourful
    cream-colored crimson cyan gold golden gray green grey indigo ivory khaki lavender lilac
    magenta maroon multicolored multicoloured navy orange pink purple red scarlet silver tan teal
    turquoise violet white yellow
""")

# These count only in front of a noun: "a glass table", not "a glass of wine".
MATERIALS = _words("""
    aluminum asphalt bamboo brass brick canvas cardboard cement ceramic chrome clay cobblestone
    concrete copper cotton denim dirt fur glass granite gravel iron lace leather marble metal oak
    paper plastic porcelain rubber silk steel stone straw tile velvet wicker wire wood wool
""")

TEXTURES = _words("""
    checked checkered cloudy curly dark dotted dusty floral fluffy foamy foggy frosted furry fuzzy
    glazed glossy grassy icy knitted leafy lush metallic misty mossy muddy pale patterned paved
    plaid rocky rusted rusty sandy shaggy shiny snow-covered snowy speckled spotted stainless
    striped tabby tiled wet wooden woolen woolly woven
""")

LOOKS = COLOURS | MATERIALS | TEXTURES

# What a neutral caption says in place of each gendered word; None where no one word will do.
# Compounds such as "policeman" and "cowgirl" are found by their endings.
NEUTRAL_FORMS: dict[str, str | None] = {
    **dict.fromkeys(_words("man woman guy lady gentleman gal dude"), "person"),
    **dict.fromkeys(_words("men women guys ladies gentlemen males females"), "people"),
    **dict.fromkeys(_words("boy girl lad schoolboy schoolgirl"), "child"),
    **dict.fromkeys(_words("boys girls lads schoolboys schoolgirls"), "children"),
    "his": "their",
    "her": "their",
    "him": "them",
    **dict.fromkeys(
        _words("""
            he she hers himself herself male female mother father mom mum dad mommy daddy mama papa
            son daughter brother sister husband wife boyfriend girlfriend bride groom bridesmaid
            grandmother grandfather grandma grandpa granddaughter grandson aunt uncle niece nephew
            king queen prince princess actress waiter waitress hostess stewardess nun monk ballerina
            wives mr mrs ms sir madam masculine feminine
        """)
    ),
}

# No whole sentence ends on one of these.
OPEN_ENDED = _words("""
    a about against along alongside amid among an and another are as at atop be been being beside
    between but by during each every for from had has have his including into is its like my
    near next of onto or our several some such than that the their these this those to toward
    towards upon very was were what when where whereas which while who whose with without your
    although because he if mr mrs no she they we whether
""")

# Words that join phrases.
LINKS = OPEN_ENDED | _words("""
    above across around behind below beneath in inside on over through under underneath
""")

DETERMINERS = _words("""
    a an another her his its many my our several some that the their these this those your
    one two three four five six seven eight nine ten
""")

NUMBERS = {
    word: count
    for count, name in enumerate("two three four five six seven eight nine ten".split(), 2)
    for word in (name, str(count))
}

# Nouns that take no "a".
MASS_NOUNS = _words("""
    art artwork bread cattle cheese clothing equipment food fruit furniture grass hair jewellery
    jewelry luggage meat men pasta people children women rice scenery snow sushi traffic water
""")
