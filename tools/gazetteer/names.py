"""What people call places, where GeoNames does not say."""

# Country code -> other names.
COUNTRIES = {
    "AE": "UAE|Emirates", "AT": "Österreich", "BA": "Bosnia",
    "BE": "België|Belgique", "BR": "Brasil", "CD": "DRC|DR Congo|Congo",
    "CG": "Congo", "CH": "Schweiz|Suisse|Svizzera", "CI": "Côte d'Ivoire",
    "CN": "PRC|Mainland China", "CV": "Cape Verde", "CZ": "Czech Republic|Česko",
    "DE": "Deutschland", "DK": "Danmark", "EE": "Eesti", "ES": "España",
    "FI": "Suomi", "GB": "UK|Britain|Great Britain", "GR": "Hellas",
    "HR": "Hrvatska", "HU": "Magyarország", "IE": "Éire|Republic of Ireland",
    "IN": "Bharat", "IT": "Italia", "JP": "Nippon", "KR": "Korea|Republic of Korea",
    "MA": "Maroc", "MK": "Macedonia", "MM": "Burma", "MO": "Macau",
    "NL": "Netherlands|Holland|Nederland", "NO": "Norge", "NZ": "Aotearoa",
    "PL": "Polska", "PS": "Palestine|West Bank", "RU": "Russian Federation",
    "SA": "KSA|Saudi", "SE": "Sverige", "SZ": "Swaziland", "TL": "East Timor",
    "TR": "Türkiye", "TT": "Trinidad", "VN": "Viet Nam", "ZA": "RSA|SA",
    "US": "USA|America|United States of America|Estados Unidos",
}  # fmt: skip

# Country code -> "GeoNames' name of a state=other names", comma-separated.
STATES = {
    "AU": "New South Wales=NSW,Victoria=VIC,Queensland=QLD,Western Australia=WA,"
    "South Australia=SA,Tasmania=TAS,Northern Territory=NT,"
    "Australian Capital Territory=ACT",
    "BE": "Flanders=Vlaanderen,Wallonia=Wallonie",
    "BR": "São Paulo=SP,Rio de Janeiro=RJ,Minas Gerais=MG,Rio Grande do Sul=RS,"
    "Paraná=PR,Santa Catarina=SC,Bahia=BA,Pernambuco=PE,Ceará=CE,Federal District=DF",
    "CA": "Alberta=AB,British Columbia=BC,Manitoba=MB,New Brunswick=NB,Nova Scotia=NS,"
    "Ontario=ON|Ont,Prince Edward Island=PE|PEI,Quebec=QC,Saskatchewan=SK,Yukon=YT,"
    "Newfoundland and Labrador=NL|Newfoundland,Northwest Territories=NT,Nunavut=NU",
    "DE": "Bavaria=Bayern,North Rhine-Westphalia=NRW|Nordrhein-Westfalen,Hesse=Hessen,"
    "Saxony=Sachsen,Lower Saxony=Niedersachsen,Thuringia=Thüringen,"
    "Rheinland-Pfalz=Rhineland-Palatinate,Saxony-Anhalt=Sachsen-Anhalt",
    "ES": "Catalonia=Catalunya|Cataluña,Andalusia=Andalucía,"
    "Basque Country=Euskadi|País Vasco,Canary Islands=Canaries|Canarias,"
    "Balearic Islands=Mallorca|Majorca|Baleares",
    "FR": "Brittany=Bretagne,Normandy=Normandie,Provence-Alpes-Côte d'Azur=Provence,"
    "Bourgogne-Franche-Comté=Burgundy,New Aquitaine=Nouvelle-Aquitaine",
    "GB": "Wales=Cymru,Northern Ireland=NI",
    "IN": "Tamil Nadu=TN,Uttar Pradesh=UP,Maharashtra=MH,Karnataka=KA",
    "IT": "Tuscany=Toscana,Lombardy=Lombardia,Sicily=Sicilia,Sardinia=Sardegna,"
    "Piedmont=Piemonte,Apulia=Puglia",
    "NL": "North Holland=Noord-Holland,South Holland=Zuid-Holland,"
    "North Brabant=Noord-Brabant|Brabant",
    "US": "New York=New York State|Upstate New York,Washington=Washington State,"
    "California=Calif|SoCal|NorCal,New Jersey=Jersey",
}

# A state that shares a name with one of its cities is read as the city, except these.
STATES_BEFORE_CITIES = {"Quebec", "Goa", "Bali"}

# "Country code:GeoNames' name" of the largest such city -> other names.
CITIES = {
    "AR:Buenos Aires": "CABA", "AU:Melbourne": "Melb", "BR:Rio de Janeiro": "Rio",
    "CA:Toronto": "GTA", "DE:Frankfurt am Main": "Frankfurt", "ES:Barcelona": "BCN",
    "GB:London": "LDN", "GB:Newcastle upon Tyne": "Newcastle",
    "GB:Kingston upon Hull": "Hull", "GB:Stoke-on-Trent": "Stoke",
    "HK:Hong Kong": "HK", "IL:Tel Aviv": "TLV", "IN:Bengaluru": "BLR",
    "IN:Delhi": "NCR|Delhi NCR", "MX:Mexico City": "CDMX", "MY:Kuala Lumpur": "KL",
    "US:Atlanta": "ATL", "US:Austin": "ATX", "US:Dallas": "DFW",
    "US:Las Vegas": "Vegas", "US:Los Angeles": "LA", "US:Minneapolis": "Twin Cities",
    "US:New Orleans": "NOLA", "US:New York City": "NYC|New York|NY",
    "US:Philadelphia": "Philly", "US:Portland": "PDX", "US:Salt Lake City": "SLC",
    "US:San Francisco": "SF|San Fran", "US:Washington": "DC|Washington DC",
    "VN:Ho Chi Minh City": "HCMC|Saigon", "ZA:Johannesburg": "Joburg|Jozi",
    "DE:Köln": "Cologne", "IN:Chennai": "Madras", "IN:Kolkata": "Calcutta",
    "DE:Braunschweig": "Brunswick",
}  # fmt: skip

# Boroughs and quarters that the city list lacks, or has only namesakes of.
# They get their city's coordinates.
QUARTERS = {
    "AU:Sydney": "Bondi|Manly",
    "CA:Montréal": "Mile End|Le Plateau",
    "GB:Edinburgh": "Leith|Morningside|Stockbridge",
    "GB:London": "Camden|Clapham|Dalston|Dulwich|Greenwich|Hackney|"
    "Hammersmith|Hampstead|Haringey|Havering|Hillingdon|Kensington|Kingston|Lambeth|"
    "Lewisham|Merton|Newham|Redbridge|Shoreditch|Southwark|Stoke Newington|"
    "Tower Hamlets|Waltham Forest|Wandsworth|Whitechapel",
    "GB:Manchester": "Ancoats|Chorlton|Trafford",
    "US:New York City": "Bed-Stuy|Chelsea|Dumbo|Greenwich Village|Lower East Side|"
    "SoHo|Tribeca|Upper East Side|Upper West Side",
    "US:San Francisco": "SoMa|The Mission",
    "US:Seattle": "Ballard|Capitol Hill",
    "US:Washington": "Capitol Hill|Georgetown",
}

# Names, the area they lie in, latitude, longitude and radius in km.
DISTRICTS = [
    ("Bay Area|SF Bay Area|San Francisco Bay Area", "US.CA", 37.65, -122.2, 50),
    ("Silicon Valley", "US.CA", 37.39, -122.06, 20),
    ("Long Island", "US.NY", 40.8, -73.2, 60),
    ("Research Triangle", "US.NC", 35.9, -78.86, 30),
    ("Ruhr|Ruhrgebiet", "DE.07", 51.5, 7.2, 40),
    ("Randstad", "NL.07 NL.09 NL.11", 52.15, 4.7, 40),
    ("Algarve", "PT.09", 37.15, -8.15, 60),
    ("Yorkshire", "GB.ENG", 53.95, -1.3, 70),
    ("West Yorkshire", "GB.ENG", 53.75, -1.65, 20),
    ("South Yorkshire", "GB.ENG", 53.48, -1.3, 20),
    ("Midlands", "GB.ENG", 52.65, -1.5, 90),
    ("West Midlands", "GB.ENG", 52.48, -2.0, 50),
    ("East Midlands", "GB.ENG", 52.85, -0.95, 60),
    ("East Anglia", "GB.ENG", 52.4, 0.9, 70),
    ("Sussex", "GB.ENG", 50.93, -0.1, 55),
    ("Cheshire", "GB.ENG", 53.2, -2.55, 30),
    ("Berkshire", "GB.ENG", 51.45, -1.0, 30),
    ("Bedfordshire", "GB.ENG", 52.05, -0.45, 20),
    ("Northamptonshire", "GB.ENG", 52.3, -0.85, 30),
    ("Merseyside", "GB.ENG", 53.43, -2.95, 15),
    ("Middlesex", "GB.ENG", 51.55, -0.33, 15),
    ("Lake District", "GB.ENG", 54.47, -3.1, 30),
    ("Cotswolds", "GB.ENG", 51.83, -1.9, 35),
    ("Highlands|Scottish Highlands", "GB.SCT", 57.4, -4.8, 120),
]

EU = "AT BE BG HR CY CZ DK EE FI FR DE GR HU IE IT LV LT LU MT NL PL PT RO SK SI ES SE"
GULF = "AE BH KW OM QA SA"
MIDDLE_EAST = f"{GULF} EG IL IQ IR JO LB PS SY TR YE"
NORTH_AFRICA = "DZ EG LY MA SD TN"
CENTRAL_AMERICA = "BZ CR GT HN NI PA SV"
BALKANS = "AL BA BG GR HR ME MK RO RS SI XK"

# Names -> areas. "@" stands for every country of a GeoNames continent.
# Borders are drawn wide, because leaving a country out blocks its people.
REGIONS = {
    "Europe": "@EU AM AZ CY GE TR",
    "European Union|EU": EU,
    "European Economic Area|EEA": f"{EU} IS LI NO",
    "Nordics|Nordic countries|Scandinavia": "AX DK FI FO IS NO SE",
    "DACH": "AT CH DE LI",
    "Benelux": "BE LU NL",
    "Baltics|Baltic states": "EE LT LV",
    "Balkans": BALKANS,
    "Iberia": "AD ES GI PT",
    "British Isles|UKI": "GB GG IE IM JE",
    "Western Europe": "AT BE CH DE DK ES FI FR GB IE IS IT LI LU MC NL NO PT SE",
    "Northern Europe": "DE DK EE FI GB IE IS LT LV NL NO SE",
    "Southern Europe": f"{BALKANS} CY ES FR IT MT PT",
    "Central Europe": "AT CH CZ DE HR HU LI PL RO SI SK",
    "Eastern Europe|CEE|Central and Eastern Europe": f"{BALKANS} BY CZ EE GE HU LT LV "
    "MD PL RU SK UA",
    "EMEA": f"@EU @AF {MIDDLE_EAST}",
    "Middle East": MIDDLE_EAST,
    "MENA": f"{MIDDLE_EAST} {NORTH_AFRICA}",
    "Gulf states|GCC": GULF,
    "Africa|Sub-Saharan Africa": "@AF",
    "North Africa": NORTH_AFRICA,
    "East Africa": "BI DJ ER ET KE RW SO SS TZ UG",
    "West Africa": "BF BJ CI CM CV GH GM GN GW LR ML MR NE NG SL SN TG",
    "Southern Africa": "AO BW LS MW MZ NA SZ ZA ZM ZW",
    "Asia": "@AS",
    "Asia-Pacific|APAC": "@AS @OC",
    "Southeast Asia|South East Asia|SE Asia|ASEAN": "BN ID KH LA MM MY PH SG TH TL VN",
    "South Asia": "AF BD BT IN LK MV NP PK",
    "East Asia": "CN HK JP KP KR MN MO TW",
    "Central Asia": "KG KZ TJ TM UZ",
    "Oceania|Australasia": "@OC",
    "ANZ": "AU NZ",
    "Americas": "@NA @SA",
    "North America": "CA MX US",
    "Central America": CENTRAL_AMERICA,
    "South America": "@SA",
    "Latin America|LatAm": f"@SA {CENTRAL_AMERICA} CU DO HT MX PR",
    "Caribbean": "AG AW BB BS CU CW DM DO GD GP HT JM KN KY LC MQ PR TT VC VG VI",
    "New England": "US.CT US.MA US.ME US.NH US.RI US.VT",
    "Pacific Northwest|PNW": "CA.02 US.ID US.OR US.WA",
    "Midwest": "US.IA US.IL US.IN US.KS US.MI US.MN US.MO US.ND US.NE US.OH US.SD "
    "US.WI",
}
