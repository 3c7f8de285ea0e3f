"""Each screenshot's heading and its rows of text, separated by "|"."""

SCREENS = {
    "login form": {
        "Welcome Back": "Email|Password", "Member Sign In": "Username|Password",
        "Staff Portal": "Email|Password", "Access Your Account": "Phone|Password",
    },
    "settings page": {
        "Privacy Options": "Location|Camera|Microphone|Cookies",
        "Notifications": "Mail|Calendar|News|Reminders|Calls",
        "Sound Settings": "Mute|Alerts|Key clicks", "Network": "Wireless|Roaming|Hotspot|Proxy",
    },
    "error dialog": {
        "Connection Lost": "The server did not answer.|Retry",
        "File Not Found": "It may have been moved.|Close",
        "Disk Full": "Free some space to continue.|Dismiss",
        "Payment Failed": "Your card was declined.|Back",
    },
    "terminal": {
        "Build Output": "$ make|cc -c main.c|cc -o app main.o|$ ./app|ready",
        "System Check": "$ uptime|up 12 days, 2 users|$ whoami|guest|$ _",
        "Backup Log": "$ backup photos|scanning 412 files|copied 412 files|done|$ _",
    },
    "code editor": {
        "Sorting Demo": "def smallest(items):|    ordered = sorted(items)|    return ordered[0]",
        "Game Loop": "while (running) {|  readInput();|  update(world);|  render(world);|}",
        "Order Query": "SELECT name, total|FROM orders|WHERE total > 100|ORDER BY name;",
    },
    "chat": {
        "Family Group": "Dinner at six?|Sounds good|Bring bread|Will do",
        "Support Desk": "How can I help?|My order is late|Let me check",
        "Weekend Plans": "Hike tomorrow?|Yes please|Meet at nine|Where?|By the bridge",
        "Project Team": "Draft is ready|Reading it now|Any notes?|Looks great",
    },
    "spreadsheet": {
        "Stock List": "Bolts|Nuts|Washers|Screws|Hinges", "Travel Costs": "Hotel|Meals|Taxi|Train",
        "Shift Hours": "Ana|Ben|Chen|Dara|Eli|Femi",
    },
    "web page": {
        "Explore the Coast": "Beaches|Hotels|Tours", "Daily Recipes": "Soups|Salads",
        "Learn to Code": "Basics|Projects|Forum",
    },
    "document": {
        "Meeting Notes": "The team met on Monday to plan the launch.|Testing starts next week.|"
        "The budget was approved without changes.|Sam will book a larger room.|"
        "We meet again on the first of June.",
        "House Rules": "Guests may arrive after three.|Please leave shoes by the door.|"
        "Keep the garden gate shut.|No loud music after ten.|Return the keys when you leave.",
    },
    "receipt": {
        "Corner Cafe": "Latte|Bagel|Soup|Muffin", "Hilltop Market": "Milk|Rice|Apples|Tea|Soap",
    },
}  # fmt: skip
