# Makes `shop`, a small project with everything committed and pushed to `origin.git` beside it.
git config --global user.name Me
git config --global user.email me@example.com
git config --global init.defaultBranch main
git init -q --bare --template= origin.git
git init -q --template= shop
cd shop
work a.js b.js README.md src/index.js src/util.js src/old/legacy.js src/old/helpers.js docs/guide.md test/a.test.js
printf '%s\n' node_modules/ dist/ coverage/ data/ '*.log' .env.local >.gitignore
save
work b.js
save
git remote add origin ../origin.git
git push -qu origin main
