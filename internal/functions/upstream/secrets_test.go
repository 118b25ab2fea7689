package upstream

import "testing"

func TestASecretIsFoundHoweverACommandGivesIt(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		`API_TOKEN=hush-hush-1 server`,
		`export API_TOKEN=hush-hush-1; server`,
		`server --api-key="hush-hush-1" --no-auth /srv/files --auth sent`,
		`npx -y server --read-only --access-token hush-hush-1 --project public-name`,
		`server --project public-name --password 'hush-hush-1'`,
		`server postgresql://public-name:hush-hush-1@db.test/shop`,
		`DATABASE_URL="redis://:hush-hush-1@db.test" server`,
		`BASE="https://api.test/?team=public-name&api_key=hush-hush-1" server`,
		`proxy https://api.test/mcp --header "Authorization: Bearer hush-hush-1"`,
		`proxy --header X-Api-Key:hush-hush-1 public-name`,
		`HEADERS='{"Team": "public-name", "Authorization": "Bearer hush-hush-1"}' server`,
	} {
		const reply, want = "public-name sent hush-hush-1 to /srv/files", "public-name sent ********** to /srv/files"
		if got := string(secretsIn(command).Scrub([]byte(reply))); got != want {
			t.Errorf("%s leaves %q", command, got)
		}
	}
}
