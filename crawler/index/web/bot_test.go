package web

import "testing"

func TestBotOf(t *testing.T) {
	for _, c := range []struct {
		userAgent, contact string
		want               Bot
	}{
		{"LohiSoftBot", "", Bot{"LohiSoftBot", "message@lohisoft.com", "https://lohisoft.com/bot"}},
		{"MyBot/1.0 (+https://bot.test/about; +mailto:us@bot.test)", "", Bot{"MyBot", "us@bot.test", "https://bot.test/about"}},
		{"MyBot/1.0 (+us@bot.test)", "owners@bot.test", Bot{"MyBot", "owners@bot.test", ""}},
		{"MyBot/1.0 (+javascript:alert)", "", Bot{Token: "MyBot"}},
	} {
		if got := BotOf(c.userAgent, c.contact); got != c.want {
			t.Errorf("%s gives %+v, want %+v", c.userAgent, got, c.want)
		}
	}
}
