"""Parts that several screens use. None of them reads its text as markup."""
