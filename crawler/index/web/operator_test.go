package web

import "testing"

func TestOperatorOf(t *testing.T) {
	for _, c := range []struct {
		userAgent, contact string
		want               operator
	}{
		{"LohiSoftBot", "", operator{"LohiSoftBot", "message@lohisoft.com", "https://lohisoft.com/bot"}},
		{"MyBot/1.0 (+https://bot.test/about; +mailto:us@bot.test)", "", operator{"MyBot", "us@bot.test", "https://bot.test/about"}},
		{"MyBot/1.0 (+us@bot.test)", "owners@bot.test", operator{"MyBot", "owners@bot.test", ""}},
		{"MyBot/1.0 (+javascript:alert)", "", operator{Token: "MyBot"}},
	} {
		if got, err := operatorOf(c.userAgent, c.contact); got != c.want || err != nil {
			t.Errorf("%s gives %+v and %v, want %+v", c.userAgent, got, err, c.want)
		}
	}
}
