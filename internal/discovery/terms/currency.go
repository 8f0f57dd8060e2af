package terms

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// dollarsPer holds rough exchange rates. Currencies that are missing, because
// they swing or share a sign, compare only with themselves.
var dollarsPer = map[string]float64{
	"": 1, "$": 1, "USD": 1, "EUR": 1.1, "GBP": 1.3, "CHF": 1.15, "CAD": 0.73, "AUD": 0.66,
	"NZD": 0.6, "SGD": 0.75, "HKD": 0.13, "JPY": 0.0068, "CNY": 0.14, "KRW": 0.00073,
	"INR": 0.012, "PKR": 0.0036, "IDR": 0.000063, "MYR": 0.22, "THB": 0.029, "PHP": 0.018,
	"VND": 0.00004, "kr": 0.11, "SEK": 0.1, "NOK": 0.095, "DKK": 0.15, "PLN": 0.26, "CZK": 0.044,
	"HUF": 0.0028, "RON": 0.22, "UAH": 0.024, "ILS": 0.27, "AED": 0.27, "SAR": 0.27, "ZAR": 0.055,
	"KES": 0.0077, "NGN": 0.00065, "BRL": 0.18, "MXN": 0.055, "COP": 0.00025, "CLP": 0.0011,
}

// currencies maps a sign, code or name to its currency.
var currencies = func() map[string]string {
	names := map[string]string{}
	for code := range dollarsPer {
		if code != "" {
			names[strings.ToLower(code)] = code
		}
	}
	for code, list := range map[string]string{
		"$": "dollar dollars bucks", "EUR": "€ euro euros", "GBP": "£ pound pounds quid",
		"CHF": "francs", "¥": "¥", "JPY": "yen", "CNY": "yuan rmb", "KRW": "₩", "INR": "₹ rs rupees",
		"IDR": "rp rupiah", "MYR": "rm ringgit", "THB": "฿ baht", "PHP": "₱", "VND": "₫",
		"kr": "kronor kroner", "PLN": "zł zl zloty", "CZK": "kč", "UAH": "₴", "ILS": "₪ nis shekels",
		"AED": "dirhams", "ZAR": "r rand", "KES": "ksh", "NGN": "₦ naira", "BRL": "reais",
		"peso": "pesos", "TRY": "₺ lira", "RUB": "₽ roubles rubles", "ARS": "ars", "EGP": "egp",
		"GHS": "₵ ghs cedis", "BDT": "৳ bdt taka",
	} {
		for name := range strings.FieldsSeq(list) {
			names[name] = code
		}
	}
	return names
}()

var (
	dollarPrefixes = map[string]string{
		"us": "USD", "c": "CAD", "ca": "CAD", "a": "AUD", "au": "AUD", "nz": "NZD",
		"s": "SGD", "hk": "HKD", "r": "BRL", "mx": "MXN",
	}
	// These also mean weight, software and the like, so they prove nothing alone.
	doubtfulCurrencies = words("pound pounds php cad cop ron sar r rm rp rs kr nis ars ils clp aud")
	multipliers        = map[string]float64{
		"k": 1e3, "thousand": 1e3, "grand": 1e3, "lakh": 1e5, "lakhs": 1e5, "lac": 1e5, "lacs": 1e5, "lpa": 1e5,
		"m": 1e6, "mm": 1e6, "mn": 1e6, "mil": 1e6, "million": 1e6, "cr": 1e7, "crore": 1e7, "crores": 1e7,
		"b": 1e9, "bn": 1e9, "billion": 1e9,
	}
)

// figure is a number with its multiplier and currency: "€2.5k", "300 USD".
type figure struct {
	value, multiplier float64
	currency          string
	certain           bool // the currency can be nothing else
	end               int
}

func (s *sentence) figureAt(i int) (figure, bool) {
	f := figure{multiplier: 1}
	i = s.skipCurrency(i, &f)
	if s.at(i).kind != digits {
		return f, false
	}
	value, ok := parseNumber(s.word(i))
	// "Rs 500" and "CAD 900" are money; "PHP 8" and "RS232" are not.
	f.value, f.certain = value, f.certain || f.currency != "" && value >= 100 && s.word(i-1) != "r" && !s.at(i).glued
	i++
	if m, found := multipliers[s.word(i)]; found && !s.at(i+1).hyphen {
		f.multiplier = m
		if m == 1e5 || m == 1e7 {
			f.currency = cmp.Or(f.currency, "INR")
		}
		i++
	}
	// A sign before another number belongs to that number.
	if (f.currency == "" || f.currency == "$" || f.currency == "INR") && s.at(i+1).kind != digits {
		i = s.skipCurrency(i, &f)
	}
	f.end = i
	return f, ok
}

func (s *sentence) skipCurrency(i int, f *figure) int {
	word := s.word(i)
	if s.word(i+1) == "$" && s.at(i+1).glued {
		if code := cmp.Or(dollarPrefixes[word], currencies[word]); code != "" {
			f.currency, f.certain = code, true
			return i + 2
		}
	}
	code, found := currencies[word]
	if !found {
		return i
	}
	f.currency, f.certain = code, f.certain || !doubtfulCurrencies[word]
	return i + 1
}

// parseNumber reads both "1,500.50" and "1.500,50": a last group of three
// digits is thousands, and any other is a fraction.
func parseNumber(text string) (float64, bool) {
	const longest = 20
	if len(text) > longest || strings.Contains(text, ":") {
		return 0, false
	}
	whole, fraction := text, ""
	if i := strings.LastIndexAny(text, ".,"); i >= 0 && (len(text)-i != 4 || text[0] == '0') {
		whole, fraction = text[:i], text[i+1:]
	}
	whole = strings.Map(func(r rune) rune {
		if isDigit(r) {
			return r
		}
		return -1
	}, whole)
	value, err := strconv.ParseFloat(whole+"."+fraction, 64)
	return value, err == nil
}

// amount rounds away the error of multiplying: 1.1k is 1100.
func (f figure) amount() float64 { return math.Round(f.value*f.multiplier*1e4) / 1e4 }
