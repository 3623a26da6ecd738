- read: index.html
- write: criteria.md
  content: |
    - With a valid "Email" and "Password", pressing "Create account" submits the form.
    - With "Email" left empty, the form is not submitted.
    - A "Password" of 11 characters is rejected.
    - "Send me planting tips" is unticked when the page opens.
    - Following "Sign in" leads to the sign-in page.
- say: I wrote five criteria in criteria.md.
