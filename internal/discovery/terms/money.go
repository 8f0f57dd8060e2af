package terms

import "cmp"

// Unit is what a price buys. Besides the constants it may be any thing that is
// priced by the piece, such as "word" or "head".
type Unit string

// The units that can be compared with each other.
const (
	Total   Unit = "total"
	Hour    Unit = "hour"
	Session Unit = "session"
	Day     Unit = "day"
	Week    Unit = "week"
	Month   Unit = "month"
	Year    Unit = "year"
	// Round is money invested, lent or granted, which is no price.
	Round Unit = "round"
)

// Money is what someone will pay or take.
type Money struct {
	Quote string `json:"quote,omitempty"` // the person's words
	// Low and High are equal for a bare amount, and zero for an open end.
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
	// Currency is an ISO code, or a sign that several share: "$", "¥", "kr", "peso".
	Currency string `json:"currency,omitempty"`
	Per      Unit   `json:"per,omitempty"`
	Free     bool   `json:"free,omitempty"`     // "pro bono", "no budget"
	Paid     bool   `json:"paid,omitempty"`     // "paid work only"
	Flexible bool   `json:"flexible,omitempty"` // "sliding scale"
}

const (
	haggling = 1.25
	// A conversion between currencies or units is trusted only to this factor.
	roughness = 1.6
)

// hoursIn is generous, so that a rate is never made to look dearer than it is.
var hoursIn = map[Unit]float64{Hour: 1, Session: 1, Day: 8, Week: 40, Month: 170, Year: 2000}

// Unaffordable reports whether the most that the seeker will pay is clearly
// below the least that the provider takes.
func Unaffordable(seeker, provider Money) bool {
	if provider.Free || provider.Flexible || (seeker.Per == Round) != (provider.Per == Round) {
		return false
	}
	if seeker.High == 0 {
		paysNothing := seeker.Free && !seeker.Paid && !seeker.Flexible && seeker.Low == 0
		return paysNothing && (provider.Paid || provider.Low > 0)
	}
	units, unitsCompare := unitFactor(seeker.Per, provider.Per)
	// A bare sum that is near a weekly or monthly price is no hourly rate.
	if seeker.Per == "" && hoursIn[provider.Per] <= hoursIn[Month] && provider.Low <= 8*seeker.High {
		units, unitsCompare = 1, true
	}
	exchange, currenciesCompare := exchangeFactor(seeker.Currency, provider.Currency)
	return unitsCompare && currenciesCompare && seeker.High*units*exchange*haggling < provider.Low
}

// unitFactor turns a seeker's amount into the most it could be in the provider's unit.
func unitFactor(seeker, provider Unit) (factor float64, ok bool) {
	isLump := func(u Unit) bool { return u == Total || u == "" }
	from, to := hoursIn[seeker], hoursIn[provider]
	switch {
	case seeker == provider, isLump(seeker) && isLump(provider):
		return 1, true
	case seeker == "item" && (provider == Hour || provider == Session): // "lessons, €50 each"
		return roughness, true
	case isLump(seeker):
		// The budget does not buy even one unit. A bare sum may itself be a rate,
		// so it is held only against pieces and short units.
		return 1, seeker == Total || to <= hoursIn[Day]
	case from == 0 || to == 0:
		return 0, false
	case to < from:
		return 1, true // one hour costs more than the whole month
	}
	return to / from * roughness, true
}

// exchangeFactor turns a seeker's amount into the most it could be in the
// provider's currency.
func exchangeFactor(seeker, provider string) (factor float64, ok bool) {
	from, to := dollarsPer[seeker], dollarsPer[provider]
	switch {
	case seeker == provider:
		return 1, true
	case from == 0 || to == 0:
		return 0, false
	case seeker == "" || provider == "":
		// An unnamed currency is probably the other's, and otherwise a strong one.
		return max(1, from/to), true
	}
	return from / to * roughness, true
}

// add merges one more amount of the same text.
func (m *Money) add(amount Money) {
	switch {
	case m.Low == 0 && m.High == 0:
		m.Low, m.High, m.Currency, m.Per = amount.Low, amount.High, amount.Currency, amount.Per
	case m.Per == amount.Per && m.Currency == amount.Currency:
		// An open end takes the other's bound: "min $50, max $90".
		m.Low, m.High = min(cmp.Or(m.Low, amount.Low), cmp.Or(amount.Low, m.Low)), max(m.High, amount.High)
		if m.High != 0 && m.Low > m.High {
			m.Low, m.High = m.High, m.Low
		}
	case m.Currency == amount.Currency && 0 < amount.Low && amount.Low < m.Low && amount.Per != Round && m.Per != Round:
		// Of "$5,000 a month or $80 an hour", the cheaper way in is what counts.
		m.Low, m.High, m.Per = amount.Low, amount.High, amount.Per
	default:
		return
	}
	m.Quote = addQuote(m.Quote, amount.Quote)
}
