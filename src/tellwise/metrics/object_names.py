"""COCO's 80 object classes, each with the other words that count as naming it.

Which words count follows Rohrbach et al., "Object Hallucination in Image Captioning" (2018), so
that CHAIR can be compared with theirs. Their misspellings and plurals are left out.
"""

# Names are singular and stand between spaces; a hyphen joins the words of a longer name.
OTHER_NAMES = {
    "airplane": "air-plane airbus aircraft biplane jet jetliner monoplane plane seaplane",
    "apple": "",
    "backpack": "knapsack",
    "banana": "",
    "baseball bat": "",
    "baseball glove": "",
    "bear": "panda",
    "bed": "",
    "bench": "pew",
    "bicycle": "bike minibike trike unicycle",
    "bird": (
        "blackbird bluebird bluejay buzzard chickadee cockatiel cockatoo condor cormorant cowbird "
        "crow duck egret falcon finch flamingo fowl goose gosling gull heron hummingbird "
        "kingfisher loon lorikeet macaw magpie mallard oriole osprey ostrich owl parakeet parrot "
        "peacock peafowl pelican pheasant pigeon puffin quail raven robin rooster sandpiper "
        "seabird seagull shorebird songbird sparrow swan turkey vulture warbler waterbird "
        "waterfowl willet woodpecker"
    ),
    "boat": (
        "barge battleship canoe catamaran dinghy ferry ferryboat freighter houseboat kayak "
        "lifeboat liner motorboat paddleboat pontoon powerboat riverboat rowboat sailboard "
        "sailboat schooner ship skiff speedboat steamboat steamship trawler tugboat vessel "
        "watercraft yacht"
    ),
    "book": "",
    "bottle": "",
    "bowl": "container",
    "broccoli": "",
    "bus": "minibus trolley",
    "cake": "cheesecake coffeecake cupcake pancake shortcake",
    "car": "automobile cab coupe hatchback jeep limo minivan sedan suv taxi taxicab van",
    "carrot": "",
    "cat": "feline kitten tabby",
    "cell phone": "cellphone iphone mobile-phone phone smartphone telephone",
    "chair": "seat stool",
    "clock": "",
    "couch": "chesterfield futon loveseat recliner settee sofa",
    "cow": "bison buffalo bull calf cattle heifer holstein ox zebu",
    "cup": "",
    "dining table": "desk table",
    "dog": (
        "beagle brindle bulldog canine chihuahua cocker collie corgi dachshund doberman doggie "
        "doggy greyhound hound husky labrador mutt pitbull poodle pug pup puppy retriever "
        "rottweiler schnauzer sheepdog spaniel terrier weimaraner whippet"
    ),
    "donut": "bagel doughnut",
    "elephant": "",
    "fire hydrant": "hydrant",
    "fork": "",
    "frisbee": "",
    "giraffe": "",
    "hair drier": "hairdryer",
    "handbag": "briefcase purse wallet",
    "horse": (
        "bronc bronco clydesdale colt equine foal mare mustang palomino pony racehorse stallion"
    ),
    "hot dog": "",
    "keyboard": "",
    "kite": "",
    "knife": "pocketknife",
    "laptop": "computer laptop-computer lenovo macbook netbook notebook",
    "microwave": "",
    "motorcycle": "moped motor-bike motor-cycle motorbike scooter",
    "mouse": "",
    "orange": "",
    "oven": "stove stove-top-oven stovetop",
    "parking meter": "",
    "person": (
        "adult baby baker bicyclist biker boy bride buyer caller camper chef child cop cowboy "
        "coworker doctor drinker driver father female foreigner gentleman girl grandchild groom "
        "guy hunter kid lady male man mother offender officer passenger patient people pitcher "
        "player policeman politician rider serviceman shopper sister skateboarder skater skier "
        "snowboarder soldier student teenager thief traveler trespasser villager walker woman "
        "worker"
    ),
    "pizza": "",
    "potted plant": "houseplant",
    "refrigerator": "freezer fridge",
    "remote": "",
    "sandwich": "burger cheeseburger hamburger sub",
    "scissors": "",
    "sheep": "ewe goat lamb ram",
    "sink": "",
    "skateboard": "",
    "skis": "ski",
    "snowboard": "",
    "spoon": "",
    "sports ball": "ball",
    "stop sign": "",
    "suitcase": "luggage suit-case",
    "surfboard": "longboard shortboard skimboard wakeboard",
    "teddy bear": "teddybear",
    "tennis racket": "racket",
    "tie": "bow bow-tie",
    "toaster": "",
    "toilet": "commode lavatory potty urinal",
    "toothbrush": "",
    "traffic light": "stop-light stoplight street-light streetlight traffic-signal",
    "train": "caboose locomotive tramway",
    "truck": "firetruck hauler lorry pickup",
    "tv": "monitor television",
    "umbrella": "",
    "vase": "",
    "wine glass": "",
    "zebra": "",
}
